package io.junction.face;

import io.junction.commit.Commit;
import io.junction.commit.Lake;
import io.junction.commit.Signature;
import io.junction.commit.rules.CommitRules;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.Store;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.TargetReads;
import io.junction.protocol.Action;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/** Commits to existing tables: authorizes, checks, signs and fences them. */
final class TableCommits {
  /** Ratify takes over an unclaimed commit's entry after this long. */
  static final Duration ENTRY_LIFETIME = Duration.ofSeconds(20);

  private final Lake lake;
  private final Store store;
  private final Lookups lookups;
  private final Passage passage;
  private final IncomingFiles files;
  private final EngineCommits engines;

  TableCommits(Lake lake, Lookups lookups, Passage passage, IncomingFiles files) {
    this.lake = lake;
    this.store = lake.store();
    this.lookups = lookups;
    this.passage = passage;
    this.files = files;
    this.engines = new EngineCommits(lake, passage);
  }

  /**
   * A commit that was held is judged, so that it gets its 409, and is never forwarded. Its engine
   * may have timed out meanwhile, seen the table without it, and deleted its files.
   */
  TableMetadata commit(Caller caller, Lookups.Address at, Commit commit, boolean held) {
    Caller.Attempting attempt = caller.attempt();
    if (attempt != null
        && attempt.op().intent() != Operation.IntentState.NONE
        && passage.known(attempt.op().id()).op().intent() == Operation.IntentState.LANDED) {
      throw Caller.fenced();
    }
    caller.requireWriter();
    Dataset table = lookups.dataset(caller, at, Dataset.Kind.TABLE);
    if (attempt != null) {
      attempt.requireFor(
          attempt.op().action() == Action.ALTER_TABLE ? Action.ALTER_TABLE : Action.WRITE_DATA,
          table.fullName(),
          table.id());
      if (attempt.op().workflowId() != null) {
        CommitRules.checkMatches(attempt.op().action(), commit);
      }
      if (attempt.op().readsTarget()) {
        checkRead(attempt, commit.snapshots().get(0));
      }
    }
    CommitRules.privileges(commit).forEach(privilege -> caller.rights().require(privilege, table));

    TableMetadata base =
        lake.upstream()
            .loadUnless(seen -> caller.admitted() != null && commit.canBeJudgedBy(seen), table);
    checkCurrent(attempt, commit, base);
    Commit checked = CommitRules.check(commit, base, base.location()).assertingMovedRefs(base);

    if (caller.admitted() == null) {
      if (held) {
        throw new SendAgain("A write had " + table.fullName() + " to itself, and has ended.");
      }
      files.admit(table, checked, base);
      if (checked.movesMain() && store.targetReads().reserved(table)) {
        throw new TableReserved(table.fullName(), () -> store.targetReads().reserved(table));
      }
    }
    noteExpiry(table, checked, base);
    if (attempt != null) {
      return passage.pass(
          attempt.op(),
          attempt.number(),
          table,
          Signature.of(attempt.op()).sign(withSnapshot(checked, base)));
    }
    return engines.pass(caller, table, checked, base);
  }

  /**
   * Iceberg puts a commit on whatever head it finds, and checks only some writes for conflicts. A
   * 409 would make it try that again, so the attempt is ended, and the write runs from its start.
   */
  private void checkRead(Caller.Attempting attempt, Snapshot snapshot) {
    if (!store.targetReads().sawOnly(attempt.op().id(), attempt.number(), snapshot.parentId())) {
      store.attempts().refuse(attempt.op().id(), attempt.number(), TargetReads.OVERTAKEN);
      throw Caller.fenced();
    }
  }

  /** Answers 409 for a commit made on an older state of the table. */
  private void checkCurrent(
      Caller.@Nullable Attempting attempt, Commit commit, TableMetadata base) {
    boolean hasFiles = !commit.snapshots().isEmpty();
    boolean replaces =
        commit.updatesOf(MetadataUpdate.RemoveSnapshotRef.class).stream()
            .anyMatch(ref -> ref.name().equals(SnapshotRef.MAIN_BRANCH));
    if (hasFiles && !replaces && commit.overtakenIn(base)) {
      throw Passage.conflict();
    }
    try {
      commit.checkAssertions(base);
    } catch (CommitFailedException e) {
      if (attempt == null || !hasFiles) {
        throw e;
      }
      // Its sequence number is free and the assertion could hold again, so end the attempt.
      store.attempts().refuse(attempt.op().id(), attempt.number(), TargetReads.OVERTAKEN);
      throw Caller.fenced();
    }
  }

  /** By itself an ALTER asserts almost nothing, and a late copy could revert a newer one. */
  private Commit withSnapshot(Commit commit, TableMetadata base) {
    try {
      return commit.snapshots().isEmpty() ? lake.emptySnapshots().addTo(commit, base) : commit;
    } catch (IllegalArgumentException | ValidationException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "The table could not be written after this change: " + e.getMessage(),
          e);
    }
  }

  private void noteExpiry(Dataset table, Commit commit, TableMetadata base) {
    OptionalLong highest =
        commit.updatesOf(MetadataUpdate.RemoveSnapshots.class).stream()
            .flatMap(remove -> remove.snapshotIds().stream())
            .mapToLong(
                id ->
                    Optional.ofNullable(base.snapshot(id))
                        .orElseThrow(Passage::conflict)
                        .sequenceNumber())
            .max();
    if (highest.isPresent() && !store.intents().allowExpiry(table, highest.getAsLong())) {
      throw new CommitFailedException(
          "Snapshots of %s cannot be expired while a commit to it is unresolved. Try again.",
          table.fullName());
    }
  }
}
