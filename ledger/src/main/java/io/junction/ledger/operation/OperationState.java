package io.junction.ledger.operation;

import io.junction.contract.AffectedRows;
import io.junction.contract.Coded;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Step;
import io.junction.contract.Waiting;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What changes about an operation. Only {@link Lifecycle} makes one state from another.
 *
 * @param intentSerial how many of its change sets have passed the fence
 * @param upstreamRefusal the upstream's refusal of the latest one. It outlasts that intent if it is
 *     what ended the write
 * @param deadline a workflow's timeout, or the time at which ratify takes over from another driver
 * @param takesStatements whether it is an open transaction that was not asked to commit
 * @param reservesTarget whether it was overtaken, so that other engines wait for its attempts
 */
public record OperationState(
    Phase phase,
    Attempt attempt,
    int intentSerial,
    @Nullable StatementError upstreamRefusal,
    Instant deadline,
    boolean cancelRequested,
    boolean takesStatements,
    boolean reservesTarget,
    AttemptCounts counts,
    Step step,
    @Nullable Waiting waiting) {

  /** Where the operation stands at the fence. */
  public sealed interface Phase {}

  /** Nothing has landed, and nothing is on its way. */
  public record Open() implements Phase {}

  /**
   * A change set is past the fence, and may land. Only evidence ends this phase.
   *
   * @param senderUntil until when the request that brought another engine's commit may send it
   *     again
   */
  public record Committing(List<Intent> intents, @Nullable Instant senderUntil) implements Phase {}

  /** A statement whose changes wait in its transaction. It closes when that does, and alike. */
  public record Staged(@Nullable AffectedRows rows) implements Phase {}

  /** The outcome, which never changes, with the intents that landed. */
  public record Closed(
      Outcome outcome,
      Proof proof,
      List<Intent> intents,
      @Nullable Long snapshotId,
      @Nullable AffectedRows rows,
      @Nullable StatementError error)
      implements Phase {}

  /**
   * The latest attempt. All earlier ones are revoked.
   *
   * @param refusal why it was stopped before the fence
   * @param previewed whether it was a dry run that got as far as its commit
   * @param rows those that its commit would have changed, if a dry run or the cap stopped it
   */
  public record Attempt(
      int number,
      Stage stage,
      @Nullable StatementError refusal,
      boolean previewed,
      @Nullable AffectedRows rows) {
    /** An operation without a workflow has this one attempt, which is live from the start. */
    public static final int FIRST = 1;

    Attempt(int number, Stage stage) {
      this(number, stage, null, false, null);
    }

    Attempt revoked() {
      return new Attempt(number, Stage.REVOKED, refusal, previewed, rows);
    }
  }

  /** Only a bound attempt has a credential that may act. */
  public enum Stage implements Coded {
    CLAIMED,
    BOUND,
    REVOKED
  }

  /**
   * How many attempts have started, and which of them went wrong.
   *
   * @param faulty those that lost the engine, the catalog or their worker
   * @param unexpected those that met an unexpected exception
   */
  public record AttemptCounts(int started, List<Integer> faulty, List<Integer> unexpected) {}
}
