package io.junction.contract;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A request that Junction did not carry out. With a 4xx code nothing changed. With {@link
 * ErrorCode#UNAVAILABLE} the request may have been accepted: send it again with the same key.
 */
public final class JunctionException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ErrorCode code;
  private final String detail;
  private final transient @Nullable Position position;
  private final @Nullable Integer statement;

  public JunctionException(ErrorCode code, String detail) {
    this(code, detail, null);
  }

  public JunctionException(ErrorCode code, String detail, @Nullable Throwable cause) {
    this(code, detail, cause, null, null);
  }

  public JunctionException(
      ErrorCode code,
      String detail,
      @Nullable Throwable cause,
      @Nullable Position position,
      @Nullable Integer statement) {
    super(code.code() + ": " + detail, cause);
    this.code = code;
    this.detail = detail;
    this.position = position;
    this.statement = statement;
  }

  public static JunctionException invalid(String detail) {
    return new JunctionException(ErrorCode.INVALID_REQUEST, detail);
  }

  public ErrorCode code() {
    return code;
  }

  /** The cause and the next step, for a person. */
  public String detail() {
    return detail;
  }

  /** Where the fault is in the request's SQL, if that is known. */
  public @Nullable Position position() {
    return position;
  }

  /** In a script, the number of the statement that is at fault, from 1. */
  public @Nullable Integer statement() {
    return statement;
  }

  /** This exception at another position, or at none. */
  public JunctionException at(@Nullable Position place) {
    return Objects.equals(place, position)
        ? this
        : new JunctionException(
            code, Position.reworded(detail, position, place), getCause(), place, statement);
  }

  /** This exception as that of the script in which the statement has this number and start. */
  public JunctionException inStatement(int number, Position start) {
    return refusal()
        ? new JunctionException(code, "Statement " + number + ": " + detail, this, position, number)
            .at(position == null ? null : position.from(start))
        : this;
  }

  /** Whether this is a refusal, which changed nothing. */
  public boolean refusal() {
    return code.status() < 500;
  }
}
