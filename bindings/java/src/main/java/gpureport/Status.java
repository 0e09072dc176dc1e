package gpureport;

/** From best to worst. UNKNOWN means that the input cannot show the fleet to be healthy. */
public enum Status { OK, UNKNOWN, WARN, FAIL }
