package io.junction.commit;

/**
 * The header by which a client asks the face only for its routes, which are public. Junction's own
 * sessions send it, since they set up their catalog before their credential is valid.
 */
public final class RoutesOnly {
  public static final String HEADER = "Junction-Config";
  public static final String VALUE = "routes";

  private RoutesOnly() {}
}
