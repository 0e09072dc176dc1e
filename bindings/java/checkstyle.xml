<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
  "https://checkstyle.org/dtds/configuration_1_3.dtd">
<module name="Checker">
  <module name="LineLength"><property name="max" value="100"/></module>
  <module name="FileTabCharacter"/>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="EmptyBlock"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="Indentation"/>
    <module name="NeedBraces"/>
    <module name="RedundantModifier"/>
    <module name="StringLiteralEquality"/>
    <module name="UnusedImports"/>
  </module>
</module>
