package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Why a statement failed. The message uses the caller's names and is of bounded length.
 *
 * @param statement in a script, the number of the one that failed, from 1
 */
public record StatementError(
    ErrorCode code,
    String message,
    @Nullable String sqlstate,
    boolean retryable,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer statement) {
  private static final int MAX_MESSAGE_LENGTH = 2000;

  public StatementError {
    message = Text.shorten(Text.storable(message), MAX_MESSAGE_LENGTH);
  }

  public StatementError(
      ErrorCode code, String message, @Nullable String sqlstate, boolean retryable) {
    this(code, message, sqlstate, retryable, null);
  }

  /** This error as that of the script in which the statement has this number. */
  public StatementError inStatement(int number) {
    return new StatementError(
        code, "Statement " + number + ": " + message, sqlstate, retryable, number);
  }

  public static StatementError of(ErrorCode code, String message) {
    return new StatementError(code, message, null, code.retryable());
  }
}
