package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Why a statement failed. The message uses the caller's names and is of bounded length.
 *
 * @param statement in a script, the number of the one that failed, from 1
 * @param line with the column, the {@link Position} in the request's whole text, if it is known
 */
public record StatementError(
    ErrorCode code,
    String message,
    @Nullable String sqlstate,
    boolean retryable,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer statement,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer line,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer column) {
  private static final int MAX_MESSAGE_LENGTH = 2000;

  public StatementError {
    message = Text.shorten(Text.storable(message), MAX_MESSAGE_LENGTH);
  }

  public StatementError(
      ErrorCode code, String message, @Nullable String sqlstate, boolean retryable) {
    this(code, message, sqlstate, retryable, null, null, null);
  }

  /** This error as that of the script in which the statement has this number and start. */
  public StatementError inStatement(int number, Position start) {
    Position own = position();
    String text = "Statement " + number + ": " + message;
    return new StatementError(code, text, sqlstate, retryable, number, line, column)
        .at(own == null ? null : own.from(start));
  }

  public @Nullable Position position() {
    return Position.of(line, column);
  }

  /** This error at another position, or at none. */
  public StatementError at(@Nullable Position place) {
    return new StatementError(
        code,
        Position.reworded(message, position(), place),
        sqlstate,
        retryable,
        statement,
        place == null ? null : place.line(),
        place == null ? null : place.column());
  }

  public StatementError withMessage(String text) {
    return new StatementError(code, text, sqlstate, retryable, statement, line, column);
  }

  public JunctionException toException() {
    return new JunctionException(code, message, null, position(), statement);
  }

  public static StatementError of(JunctionException e) {
    ErrorCode code = e.code();
    return new StatementError(code, e.detail(), null, code.retryable(), e.statement(), null, null)
        .at(e.position());
  }

  public static StatementError of(ErrorCode code, String message) {
    return new StatementError(code, message, null, code.retryable());
  }
}
