package io.junction.commit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.junction.commit.ChangeSet.TableChange;
import io.junction.commit.changes.DefinitionChange;
import io.junction.commit.past.OtherExpiries;
import io.junction.commit.rules.CallerRules;
import io.junction.commit.rules.CommitRules;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.TableIndex;
import io.junction.ledger.operation.Turns;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/** Checks a change set's commits against the caller's rights and the tables as they are. */
final class CommitChecks {
  /**
   * A commit with the assertions that keep its check true until it lands.
   *
   * @param base the table that it was checked against; null for a create
   * @param replaces whether another engine sent it as a {@link Replacement}
   * @param rows those that another engine's commit changes, if its files tell them
   */
  record Checked(
      Dataset table,
      @Nullable TableMetadata base,
      Commit commit,
      boolean replaces,
      @Nullable AffectedRows rows) {
    Checked withRows(@Nullable AffectedRows counted) {
      return new Checked(table, base, commit, replaces, counted);
    }

    boolean changesOnlyMetadata() {
      return base != null && commit.snapshots().isEmpty();
    }

    static ChangeSet asChangeSet(List<Checked> tables) {
      return new ChangeSet(
          tables.stream().map(t -> new TableChange(t.table, List.of(), t.commit)).toList(),
          List.of());
    }

    static boolean onlyMetadata(List<Checked> tables) {
      return tables.stream().allMatch(Checked::changesOnlyMetadata);
    }
  }

  private final UpstreamCommits upstream;
  private final CommitFiles files;
  private final Ledger ledger;
  private final Intents intents;
  private final Turns turns;
  private final PrivateViews views;
  private final Operations operations;
  private final TableIndex index;

  @Inject
  CommitChecks(
      UpstreamCommits upstream,
      CommitFiles files,
      Ledger ledger,
      Intents intents,
      Turns turns,
      PrivateViews views,
      Operations operations,
      TableIndex index) {
    this.operations = operations;
    this.index = index;
    this.views = views;
    this.upstream = upstream;
    this.files = files;
    this.ledger = ledger;
    this.intents = intents;
    this.turns = turns;
  }

  /** Throws the first reason to refuse the change set. */
  List<Checked> check(Caller.Member caller, ChangeSet changes, boolean held) {
    CallerRules.requireWriter(caller);
    boolean createsAhead = caller instanceof Caller.Attempt attempt && attempt.op().isTransaction();
    long fenced =
        changes.commits().stream().filter(commit -> !createsAhead || !commit.creates()).count();
    if (fenced > 1 && !upstream.commitsAtomically()) {
      throw JunctionException.invalid(
          "The upstream catalog is not declared to commit to several tables at once. Commit to one table at a time, or ask an operator about JUNCTION_UPSTREAM_ATOMIC.");
    }
    List<Checked> tables =
        changes.tables().stream()
            .map(
                change ->
                    change.commit().creates() ? checkCreate(change) : checkUpdate(caller, change))
            .toList();
    if (!caller.gated()) {
      tables = admitForEngine(tables, held);
    }
    tables.stream()
        .filter(table -> table.base() != null)
        .forEach(
            table -> {
              TableMetadata base = requireNonNull(table.base());
              OtherExpiries.admit(intents, table.table(), table.commit(), base);
              noteExpiry(table.table(), table.commit(), base);
            });
    return tables;
  }

  /** Comes after the check of every table, so that a conflict on any one is the answer. */
  private List<Checked> admitForEngine(List<Checked> tables, boolean held) {
    if (held) {
      String names =
          tables.stream().map(table -> table.table().fullName()).collect(joining(" or "));
      throw new SendAgain("A write had " + names + " to itself, and has ended.", null);
    }
    Map<UUID, AffectedRows> rows =
        files.admit(
            tables.stream()
                .map(t -> new CommitFiles.Part(t.table(), t.commit(), t.base(), t.replaces()))
                .toList());
    for (Checked table : tables) {
      if (table.base() != null && table.commit().movesMain() && turns.reserved(table.table())) {
        throw new SendAgain(
            "A write that reads "
                + table.table().fullName()
                + " is running again, and has the table until it ends.",
            table.table());
      }
    }
    return tables.stream().map(table -> table.withRows(rows.get(table.table().id()))).toList();
  }

  /**
   * Gives an attempt's ALTER a snapshot. By itself it asserts almost nothing, and a late copy could
   * revert a newer one.
   */
  Commit withSnapshot(Checked checked) {
    try {
      return checked.changesOnlyMetadata()
          ? DefinitionChange.recordedIn(
              files.withEmptySnapshot(checked.commit(), requireNonNull(checked.base())),
              checked.base())
          : checked.commit();
    } catch (IllegalArgumentException | ValidationException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "The table could not be written after this change: " + e.getMessage(),
          e);
    }
  }

  /**
   * The right to create it was checked when it was staged, and again when its name was looked up.
   */
  private Checked checkCreate(TableChange change) {
    if (change.commit().requirements().size() != 1) {
      throw JunctionException.invalid("A create asserts only that the table does not exist.");
    }
    Commit checked =
        CommitRules.check(change.commit(), null, requireNonNull(change.table().location()));
    return new Checked(change.table(), null, checked, false, null);
  }

  private Checked checkUpdate(Caller.Member caller, TableChange change) {
    Dataset table = change.table();
    Commit commit = change.commit();
    // A transaction's statements were checked for these, one by one.
    if (!(caller instanceof Caller.Attempt own && own.op().isTransaction())) {
      if (caller instanceof Caller.Attempt attempt) {
        checkAdmitted(attempt, change);
      }
      CommitRules.privileges(commit)
          .forEach(privilege -> caller.rights().require(privilege, table));
    }

    TableMetadata base =
        caller.isolation().transactionId() != null
            ? views.load(caller.isolation(), table)
            : upstream.loadUnless(seen -> caller.gated() && commit.canBeJudgedBy(seen), table);
    Commit onHead =
        caller.gated()
            ? commit
            : Replacement.asOverwrite(files, table, files.besideErasure(table, commit), base);
    checkCurrent(caller, onHead, base);
    Commit checked = CommitRules.check(onHead, base, base.location()).assertingMovedRefs(base);
    // Each of a transaction's snapshots has its record already.
    boolean recorded = caller.gated() && checked.snapshots().size() > 1;
    return new Checked(
        table,
        base,
        recorded ? checked : DefinitionChange.recordedIn(checked, base),
        commit.replaces(),
        null);
  }

  private void checkAdmitted(Caller.Attempt attempt, TableChange change) {
    Operation op = attempt.op();
    CallerRules.requireOpenedFor(
        attempt,
        op.action() == Action.ALTER_TABLE ? Action.ALTER_TABLE : Action.WRITE_DATA,
        change.table().fullName(),
        change.table().id());
    if (op.hasWorkflow()) {
      CommitRules.checkMatches(op, change.commit());
    }
    // Iceberg puts a commit on whatever head it finds, and checks only some writes for conflicts. A
    // 409 would make it try that again, so the attempt is ended, and the write runs from its start.
    if (op.readsTarget()
        && !change
            .read()
            .equals(
                List.of(
                    requireNonNullElse(
                        change.commit().snapshots().get(0).parentId(), ChangeSet.NO_SNAPSHOT)))) {
      throw overtaken(attempt);
    }
  }

  /** A commit that was made on an older state of the table is a conflict. */
  private void checkCurrent(Caller caller, Commit commit, TableMetadata base) {
    boolean hasFiles = !commit.snapshots().isEmpty();
    if (hasFiles && !commit.removesMain() && commit.overtakenIn(base)) {
      throw Refusals.conflict();
    }
    try {
      commit.checkAssertions(base);
    } catch (CommitFailedException e) {
      // Its sequence number is free and the assertion could hold again, so end the attempt.
      throw hasFiles && caller instanceof Caller.Attempt attempt ? overtaken(attempt) : e;
    }
  }

  RuntimeException overtaken(Caller.Attempt attempt) {
    ledger.apply(attempt.op().id(), new Event.Stopped(attempt.number(), Operation.OVERTAKEN, null));
    return CallerRules.fenced();
  }

  /**
   * Keeps another engine's intent from racing upkeep's, in the transaction that stores it. A tag
   * that landed just before a trim would go with its snapshot. An append that had passed the fence
   * and lost to a compaction could be {@linkplain OvertakenAppends put on the new head} after its
   * engine was shown that it is lost.
   */
  void requireNoUpkeep(Operation op, List<SignedCommit> tables) {
    for (SignedCommit table : op.driver().isOtherEngine() ? tables : List.<SignedCommit>of()) {
      Commit commit = table.commit();
      if (commit.creates() || (commit.snapshots().isEmpty() && !commit.pointsAtOldSnapshot())) {
        continue;
      }
      // The table's lock comes after the entry's, and waits for an intent that is being stored.
      operations.lock(op.id());
      index.lockShared(table.table());
      if (operations.committingTo(table.table()).stream()
          .filter(MaintenanceEntries::isTask)
          .anyMatch(
              task ->
                  task.isTrim() ? commit.pointsAtOldSnapshot() : !commit.snapshots().isEmpty())) {
        throw Refusals.conflict();
      }
    }
  }

  void noteExpiry(Dataset table, Commit commit, TableMetadata base) {
    OptionalLong highest =
        commit.removedSnapshotIds().stream()
            .mapToLong(
                id ->
                    Optional.ofNullable(base.snapshot(id))
                        .orElseThrow(Refusals::conflict)
                        .sequenceNumber())
            .max();
    if (highest.isPresent() && !intents.allowExpiry(table, highest.getAsLong())) {
      throw new CommitFailedException(
          "Snapshots of %s cannot be expired while a commit to it is unresolved. Try again.",
          table.fullName());
    }
  }
}
