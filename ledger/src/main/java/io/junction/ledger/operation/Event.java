package io.junction.ledger.operation;

import io.junction.contract.AffectedRows;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What can happen to an operation. An event names the attempt or the intent that it is about, so
 * one that comes late or twice changes nothing.
 */
public sealed interface Event {
  /** The workflow has the turn, and wants the next attempt. */
  record Claimed() implements Event {}

  /** A claimed attempt gets its credential. */
  record Started(int attempt) implements Event {}

  /** An attempt loses its right to commit. */
  record Revoked(int attempt) implements Event {}

  /**
   * An attempt is revoked before the fence, with the reason and the rows that it would have
   * changed.
   *
   * @param refusal null for a dry run that worked
   */
  record Stopped(int attempt, @Nullable StatementError refusal, @Nullable AffectedRows rows)
      implements Event {}

  /** An attempt lost the engine, the catalog or its worker, or met an unexpected exception. */
  record Faulted(int attempt, boolean unexpected) implements Event {}

  /** Another commit came before an attempt's. */
  record Overtaken() implements Event {}

  /** The operation cannot go on for now. With null, it can again. */
  record Delayed(@Nullable Waiting waiting) implements Event {}

  /** Nobody wants the write any more. */
  record CancelRequested() implements Event {}

  /** An open transaction is to take no more statements, and land. */
  record CommitRequested() implements Event {}

  /** A statement has succeeded, and what its attempt staged becomes part of its transaction. */
  record Staged(int attempt, @Nullable AffectedRows rows) implements Event {}

  /** A script has met another writer, and runs again from its first statement. */
  record Restarted(int attempt) implements Event {}

  /** Another engine extends its lease, or a task of upkeep is still at work. */
  record Renewed() implements Event {}

  /** An attempt's change set passes the fence. */
  record IntentStored(int attempt, List<Intent> intents) implements Event {}

  /** The upstream refused the latest copy of an intent, or no longer does. That is no proof. */
  record UpstreamReplied(int serial, @Nullable StatementError refusal) implements Event {}

  /** Another engine is about to be told "unknown". Nobody sends its commit again from then on. */
  record SenderDismissed(int serial) implements Event {}

  /** An intent is in the catalog. */
  record Landed(int serial, Proof proof) implements Event {}

  /**
   * An intent can never land.
   *
   * @param givenUp false if it lost a race, after which even a refused commit deserves another try
   */
  record Lost(int serial, boolean givenUp) implements Event {}

  /** The index changes in this very transaction. */
  record IndexChanged(int attempt, Proof proof) implements Event {}

  /** A lease's write landed past the face, on its writer's or an admin's word. */
  record CommittedElsewhere(long snapshotId, Proof proof) implements Event {}

  /**
   * Nothing landed up to this attempt, and no other is to follow.
   *
   * @param error null for a write that worked without a commit
   */
  record Ended(int attempt, @Nullable StatementError error, Proof proof) implements Event {}

  /** The files that a closed operation had staged are gone. */
  record Compensated() implements Event {}
}
