package io.junction.service.write;

import io.junction.commit.Proofs;
import io.junction.contract.ErrorCode;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.protocol.Verdict;

/** What follows for a write of which nothing has landed. */
public final class Verdicts {
  /**
   * A write that keeps losing the engine, the catalog or its worker may be the cause. A conflict is
   * no fault, nor is a stop of the engine, whose cause is found in another way.
   */
  private static final int MAX_FAULTS = 10;

  /** An exception that nothing expects seldom passes by itself. */
  private static final int MAX_UNEXPECTED = 3;

  private Verdicts() {}

  /**
   * The verdict on an attempt, once it is revoked and the operation is known to have no intent.
   *
   * @param faults how many attempts have ended in a fault, if this one did
   */
  static Verdict withoutLanding(Operation op, int attempt, EngineReport report, int faults) {
    Verdict verdict = ofWrite(op, attempt, report, faults);
    return (op.action() == Action.ERASE || op.action() == Action.MAINTAIN)
            && verdict instanceof Verdict.Aborted aborted
        ? new Verdict.Aborted(attempt, unfinished(op, aborted.error()), aborted.proof())
        : verdict;
  }

  /**
   * Erasure and maintenance work through other entries, so it must not be said that nothing landed.
   */
  private static StatementError unfinished(Operation op, StatementError error) {
    Waiting waiting = op.state().waiting();
    String why =
        switch (error.code()) {
          case CANCELLED -> "It was cancelled.";
          case INTERNAL -> "Junction failed. Report statement id " + op.id() + " to an operator.";
          case TIMEOUT, ENGINE_UNAVAILABLE ->
              "It ran out of time or attempts."
                  + (waiting == null ? "" : " It was waiting: " + waiting.detail());
          default -> error.message();
        };
    String lead =
        op.action() == Action.ERASE
            ? "The erasure did not finish, and its receipt says how far it got. "
            : "The maintenance did not finish. No rows changed, and the tasks in its report stay done. ";
    return new StatementError(error.code(), lead + why, error.sqlstate(), error.retryable());
  }

  private static Verdict ofWrite(Operation op, int attempt, EngineReport report, int faults) {
    Proof proof = Proofs.nothingLanded(op);
    if (op.attempt() != attempt) {
      return new Verdict.Unsettled(
          Waiting.of(Waiting.Reason.RETRY, "A later attempt has been claimed."));
    } else if (!op.open()) {
      // Closing again changes nothing, and returns the entry as it is.
      return new Verdict.NoOp(attempt, proof);
    } else if (op.state().cancelRequested()) {
      return new Verdict.Aborted(attempt, cancelled(), proof);
    } else if (op.state().attempt().previewed()) {
      return new Verdict.NoOp(
          attempt,
          new Proof(
              Proof.Kind.FENCE,
              "A dry run: its rows were counted, and its commit was stopped before the fence."));
    } else if (op.state().attempt().refusal() != null && !op.overtaken()) {
      return new Verdict.Aborted(attempt, op.state().attempt().refusal(), proof);
    } else if (report instanceof EngineReport.Succeeded) {
      return new Verdict.NoOp(
          attempt,
          new Proof(
              Proof.Kind.FENCE,
              "The statement succeeded with no commit to land, and the operation is revoked."));
    } else if (report instanceof EngineReport.Rejected rejected) {
      return new Verdict.Aborted(attempt, rejected.error(), proof);
    } else if (op.overdue()) {
      return new Verdict.Aborted(attempt, outOfTime(op), proof);
    } else if (op.overtaken()) {
      return new Verdict.Unsettled(Waiting.of(Waiting.Reason.RETRY, Operation.OVERTAKEN.message()));
    }
    Waiting why =
        report instanceof EngineReport.Interrupted interrupted
            ? interrupted.waiting()
            : Waiting.of(Waiting.Reason.RETRY, "The attempt did not start.");
    if (faults >= MAX_FAULTS) {
      return new Verdict.Aborted(
          attempt,
          StatementError.of(
              ErrorCode.ENGINE_UNAVAILABLE,
              "Nothing landed in " + attempt + " attempts. " + why.detail()),
          proof);
    }
    return new Verdict.Unsettled(why);
  }

  static boolean isFault(EngineReport report) {
    return report instanceof EngineReport.Interrupted interrupted
        && interrupted.waiting().reason() != Waiting.Reason.RETRY;
  }

  /** The report of an attempt that met an exception, as {@code times} attempts now have. */
  public static EngineReport unexpected(Claim claim, int times) {
    return times < MAX_UNEXPECTED
        ? new EngineReport.Interrupted(
            Waiting.of(Waiting.Reason.RETRY, "The attempt failed. The worker's log has the cause."))
        : new EngineReport.Rejected(
            StatementError.of(
                ErrorCode.INTERNAL,
                "Junction failed, and nothing landed. Report statement id "
                    + claim.operationId()
                    + " to an operator."));
  }

  /** The report of an attempt that lost to another commit. */
  public static EngineReport overtaken() {
    return new EngineReport.Interrupted(
        Waiting.of(Waiting.Reason.RETRY, Operation.OVERTAKEN.message()));
  }

  public static EngineReport revoked() {
    return new EngineReport.Interrupted(
        Waiting.of(Waiting.Reason.RETRY, "The attempt was revoked."));
  }

  public static StatementError cancelled() {
    return StatementError.of(ErrorCode.CANCELLED, "The write was cancelled, and nothing landed.");
  }

  private static StatementError outOfTime(Operation op) {
    Waiting waiting = op.state().waiting();
    ErrorCode code =
        waiting != null && waiting.reason() == Waiting.Reason.ENGINE
            ? ErrorCode.ENGINE_UNAVAILABLE
            : ErrorCode.TIMEOUT;
    return StatementError.of(
        code,
        "The write reached its timeout, and nothing landed."
            + (waiting == null ? "" : " It was waiting: " + waiting.detail()));
  }
}
