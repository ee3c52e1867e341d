package io.junction.contract;

import org.jspecify.annotations.Nullable;

/** Why a statement failed. The message uses the caller's names and is of bounded length. */
public record StatementError(
    ErrorCode code, String message, @Nullable String sqlstate, boolean retryable) {
  private static final int MAX_MESSAGE_LENGTH = 2000;

  public StatementError {
    message = Text.shorten(Text.storable(message), MAX_MESSAGE_LENGTH);
  }

  public static StatementError of(ErrorCode code, String message) {
    return new StatementError(code, message, null, code.retryable());
  }
}
