package io.junction.sql.facts;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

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
  private final transient @Nullable Place place;

  public SqlRefusal(Reason reason, String message) {
    this(reason, message, null);
  }

  private SqlRefusal(Reason reason, String message, @Nullable Place place) {
    super(message);
    this.reason = reason;
    this.place = place;
  }

  public Reason reason() {
    return reason;
  }

  /** Where the fault is in the text that was read, unless it concerns all of that. */
  public Optional<Place> place() {
    return Optional.ofNullable(place);
  }

  /** The refusal at this place. A message that names the earlier place follows. */
  public SqlRefusal at(Place other) {
    String message = String.valueOf(getMessage());
    return new SqlRefusal(
        reason,
        place == null ? message : message.replaceFirst(" at " + place + "\\b", " at " + other),
        other);
  }
}
