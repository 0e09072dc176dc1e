# The target gpureport as libgpureport.a, from gpureport_objects. They are linked into one object
# whose hidden names are made local, or the likes of map_get() would clash with the program's own.
set(whole "${CMAKE_CURRENT_BINARY_DIR}/gpureport.o")
add_custom_command(
  OUTPUT "${whole}"
  COMMAND "${CMAKE_C_COMPILER}" -r -nostdlib -o "${whole}" $<TARGET_OBJECTS:gpureport_objects>
  COMMAND "${CMAKE_OBJCOPY}" --localize-hidden "${whole}"
  DEPENDS gpureport_objects $<TARGET_OBJECTS:gpureport_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(gpureport STATIC "${whole}")
set_target_properties(gpureport PROPERTIES LINKER_LANGUAGE C INTERPROCEDURAL_OPTIMIZATION OFF)
set_target_properties(gpureport_objects PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
target_link_libraries(gpureport INTERFACE ${GPUREPORT_STATIC_LIBS})
