package io.junction.sql.facts;

/** SQL that is refused on its text alone. The message names the cause and what to do. */
public final class SqlRefusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Why it is refused. Each has the name of the public error code. */
  public enum Reason {
    PLAN_FAILED,
    VERB_NOT_ALLOWED,
    NO_TABLES,
    TOO_LARGE
  }

  private final Reason reason;

  public SqlRefusal(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}
