package io.junction.service.gate;

/** The cause of a refusal whose table or view is not hidden from the principal, but absent. */
public final class TableAbsent extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public TableAbsent() {
    super(null, null, false, false);
  }
}
