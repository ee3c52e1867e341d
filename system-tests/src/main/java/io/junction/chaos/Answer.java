package io.junction.chaos;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A client was told that a write has ended.
 *
 * @param operation the ledger entry it was told about; null for a refusal, and for plain Spark
 * @param retryable whether it was a failure that invites sending the write again
 * @param excused whether it refused an undo that came after the retention
 */
record Answer(
    int write,
    State state,
    @Nullable UUID operation,
    @Nullable Long snapshotId,
    @Nullable String error,
    boolean retryable,
    boolean excused) {

  Answer(
      int write,
      State state,
      @Nullable UUID operation,
      @Nullable Long snapshotId,
      @Nullable String error,
      boolean retryable) {
    this(write, state, operation, snapshotId, error, retryable, false);
  }

  static Answer of(Write write, Statement ended) {
    StatementError error = ended.error();
    String why = error == null ? null : error.code().code() + ": " + error.message();
    boolean retryable = error != null && error.retryable();
    return new Answer(write.id(), ended.state(), ended.id(), ended.snapshotId(), why, retryable);
  }

  Answer withRetry(boolean again) {
    return new Answer(write, state, operation, snapshotId, error, again);
  }

  Answer asExcused() {
    return new Answer(write, state, operation, snapshotId, error, retryable, true);
  }

  boolean failedWith(ErrorCode code) {
    return error != null && error.startsWith(code.code() + ": ");
  }

  static Answer success(Write write) {
    return new Answer(write.id(), State.SUCCEEDED, null, null, null, false);
  }

  static Answer refusal(Write write, JunctionException refused) {
    return failure(write, refused.code().code() + ": " + refused.detail());
  }

  static Answer failure(Write write, String error) {
    return new Answer(write.id(), State.FAILED, null, null, error, false);
  }
}
