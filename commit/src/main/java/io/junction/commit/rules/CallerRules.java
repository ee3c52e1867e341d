package io.junction.commit.rules;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Caller;
import io.junction.protocol.Action;
import java.util.UUID;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.jspecify.annotations.Nullable;

/** What a caller's credential may change, whatever its principal's privileges. */
public final class CallerRules {
  private CallerRules() {}

  public static void requireLive(Caller caller) {
    if (caller instanceof Caller.Attempt attempt && !attempt.op().live(attempt.number())) {
      throw fenced();
    }
  }

  /** Refuses a caller that may change nothing. */
  public static void requireWriter(Caller caller) {
    requireLive(caller);
    if (caller instanceof Caller.Query) {
      throw new JunctionException(ErrorCode.NOT_AUTHORIZED, "A query's credential is read-only.");
    }
  }

  /**
   * Refuses an attempt a change that is not the one its operation was opened for.
   *
   * @param datasetId null if the target is known by its name alone
   */
  public static void requireOpenedFor(
      Caller caller, Action action, String fullName, @Nullable UUID datasetId) {
    if (caller instanceof Caller.Attempt attempt
        && (attempt.op().action() != action
            || !(datasetId == null
                ? attempt.targets(fullName)
                : attempt.op().targets().contains(datasetId)))) {
      throw new JunctionException(
          ErrorCode.NOT_AUTHORIZED,
          "Operation %s is for %s on %s as it was when the operation opened, and cannot make this change to %s."
              .formatted(attempt.op().id(), attempt.op().verb(), attempt.op().target(), fullName));
    }
  }

  public static ForbiddenException fenced() {
    return new ForbiddenException(
        "This attempt is revoked, or its operation has already made its one commit.");
  }
}
