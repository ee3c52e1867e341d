package io.junction.ledger.operation;

import io.junction.contract.Coded;
import io.junction.contract.Outcome;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.protocol.Action;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A ledger entry as the protocol reads it, at one moment.
 *
 * @param target the logical name of what it changes, as it was when the entry opened
 * @param workflowId null for an entry of another engine
 * @param deadline a workflow's timeout, or the end of another engine's claim
 * @param claimSeconds set when another engine opened the entry before committing
 * @param openedSequence the table's last sequence number when such a claim opened
 * @param sharesTurn whether it is a plain append
 * @param readsTarget whether its commit may land only on the snapshot that its attempt read
 * @param reservesTarget whether it was overtaken, so that other engines wait for its attempts
 * @param senderWaits whether another engine's request is still at work on its unresolved intent
 * @param intentRefusal the upstream's refusal of the latest copy of its intent
 * @param refusal why the face refused the latest attempt
 * @param previewed whether the latest attempt was a dry run that got as far as its commit
 * @param readAt PostgreSQL's time when this was read
 */
public record Operation(
    UUID id,
    UUID workspaceId,
    String principal,
    boolean attributable,
    String verb,
    Action action,
    String target,
    @Nullable UUID datasetId,
    @Nullable String workflowId,
    Instant createdAt,
    Instant deadline,
    @Nullable Integer claimSeconds,
    @Nullable Long openedSequence,
    @Nullable Waiting waiting,
    boolean cancelRequested,
    int attempt,
    AttemptState attemptState,
    @Nullable StatementError refusal,
    IntentState intent,
    int intentSerial,
    @Nullable Long intentSnapshotId,
    boolean senderWaits,
    @Nullable StatementError intentRefusal,
    Outcome outcome,
    boolean sharesTurn,
    boolean readsTarget,
    boolean reservesTarget,
    boolean dryRun,
    @Nullable Long rowCap,
    boolean previewed,
    Instant readAt) {

  static final String COLUMNS =
      """
      id, workspace_id, principal, attributable, verb, action, target, dataset_id, workflow_id,
      created_at, deadline, claim_seconds, opened_sequence, waiting, cancel_requested, attempt,
      attempt_state, refusal, intent, intent_serial, intent_snapshot_id, outcome, shares_turn, dry_run, row_cap,
      previewed, clock_timestamp() AS read_at, intent_refusal, reserves_target,
      (intent = 'unresolved' AND attempt_state = 'bound' AND intent_sender_until > clock_timestamp()) IS TRUE AS sender_waits,
      (action = 'write_data' AND workflow_id IS NOT NULL AND (NOT shares_turn OR dataset_id = ANY (source_ids))) IS TRUE AS reads_target
      """;

  /** Where the latest attempt stands. All earlier ones are revoked. */
  public enum AttemptState implements Coded {
    CLAIMED,
    BOUND,
    REVOKED
  }

  /** Whether a commit of this operation is past the fence. */
  public enum IntentState implements Coded {
    NONE,
    UNRESOLVED,
    LANDED
  }

  public boolean open() {
    return outcome == Outcome.OPEN;
  }

  /** Whether this attempt's credential may still act. */
  public boolean live(int number) {
    return attempt == number && attemptState == AttemptState.BOUND && !overdue();
  }

  /** Whether this attempt is live, and its operation has no commit past the fence. */
  public boolean mayCommit(int number) {
    return live(number) && intent == IntentState.NONE;
  }

  /** Whether the face stopped the latest attempt because its target had moved. */
  public boolean overtaken() {
    return TargetReads.OVERTAKEN.equals(refusal);
  }

  /** The upstream's refusal, once the commit that it refused is sure never to land. */
  public Optional<StatementError> refusedUpstream() {
    return Optional.ofNullable(intent == IntentState.NONE ? intentRefusal : null);
  }

  /** Whether nobody is waiting for the write to land any more. */
  public boolean unwanted() {
    return cancelRequested || overdue();
  }

  public boolean overdue() {
    return !readAt.isBefore(deadline);
  }

  /** Until the deadline, rounded up to a millisecond; zero after it. */
  public Duration timeLeft() {
    return overdue()
        ? Duration.ZERO
        : Duration.ofMillis(Duration.between(readAt, deadline).toMillis() + 1);
  }
}
