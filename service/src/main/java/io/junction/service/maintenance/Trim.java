package io.junction.service.maintenance;

import static java.util.stream.Collectors.toSet;

import io.junction.commit.Commit;
import io.junction.commit.MaintenanceEntries;
import io.junction.commit.MaintenanceEntry;
import io.junction.commit.past.TrimPlan;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.maintenance.Policies;
import io.junction.ledger.past.OpenWork;
import io.junction.ledger.past.SnapshotRecords;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Removes old snapshots from a table's metadata, and forgets the recorded ones that have passed the
 * retention. It deletes no file. Each snapshot is recorded before it is removed, so a run may stop
 * anywhere.
 */
public final class Trim implements TableTask {
  static final String VERB = "TRIM";

  private static final Duration RETRY = Duration.ofSeconds(20);

  private final Policies policies;
  private final UpstreamGateway upstream;
  private final OpenWork openWork;
  private final SnapshotRecords records;
  private final MaintenanceEntries entries;
  private final Storage storage;

  @Inject
  Trim(
      Policies policies,
      UpstreamGateway upstream,
      OpenWork openWork,
      SnapshotRecords records,
      MaintenanceEntries entries,
      Storage storage) {
    this.storage = storage;
    this.policies = policies;
    this.upstream = upstream;
    this.openWork = openWork;
    this.records = records;
    this.entries = entries;
  }

  @Override
  public TaskResult run(TaskRun run) {
    Dataset table = run.table();
    Duration retention = policies.of(table).retention();
    if (retention == null) {
      return TaskResult.nothing("The table has no retention, so it keeps every snapshot.", null);
    }
    long seenAt = System.currentTimeMillis();
    TrimPlan plan = plan(run, upstream.load(table), retention);
    if (run.dryRun()) {
      int removed = plan.removed().size();
      return result(
          null,
          removed,
          "Would remove %s snapshots from the metadata, and forget %s recorded ones."
              .formatted(removed, records.countEndedBefore(table.id(), plan.cutoff())),
          null);
    }
    records.release(table.id(), plan.named(), System.currentTimeMillis());
    if (!plan.named().isEmpty()) {
      records.addNamed(table.id(), plan.namedRows(), seenAt);
    }
    if (!plan.removed().isEmpty()) {
      // Before the turn is taken, so that writes do not wait for it.
      return records.add(
              table.id(), plan.rowsBefore(plan.removed()), plan.headsBefore(plan.removed()))
          ? trim(run, plan, retention)
          : TaskResult.nothing(
              "Another engine has just expired snapshots, and may still be deleting files.",
              retryTime());
    } else if (!anyEndedBefore(table, plan.cutoff())) {
      return TaskResult.nothing("There is no snapshot to remove.", nextDue(table, plan, retention));
    }
    try (MaintenanceEntry entry = entries.open(table, run.principal(), VERB)) {
      String note = "Forgot %s recorded snapshots.".formatted(forget(run, plan.cutoff()));
      entry.done(note);
      return result(entry.id(), 0, note, nextDue(table, plan, retention));
    }
  }

  /**
   * For an erasure: leaves only the head of main and its checkpoints, whatever the retention and
   * whoever needs more. Every tag and every other branch is removed. A result with a next time is
   * unfinished.
   */
  public TaskResult forgetAll(TaskRun run) {
    Dataset table = run.table();
    TableMetadata found = upstream.load(table);
    List<String> refs = otherRefs(found);
    long recorded = records.countBesides(table.id(), ids(found.snapshots()));
    String refsNote =
        refs.isEmpty() ? "" : " Tags and branches removed: " + String.join(", ", refs) + ".";
    if (run.dryRun()) {
      long all = recorded + allButHead(found).size();
      return result(null, all, "Would forget %s snapshots.%s".formatted(all, refsNote), null);
    }
    SnapshotRemoval removal = new SnapshotRemoval(entries, storage.io(), run);
    for (int left = allButHead(found).size() + refs.size(); left > 0; left -= SnapshotRemoval.MAX) {
      if (!removal.commit(Trim::otherRefs, Trim::allButHead)) {
        return result(removal.entry(), removal.removed(), removal.whyNot(), retryTime());
      }
    }
    records.forgetAll(table.id(), System.currentTimeMillis());
    long all = recorded + removal.removed();
    return result(removal.entry(), all, "Forgot %s snapshots.%s".formatted(all, refsNote), null);
  }

  private TaskResult trim(TaskRun run, TrimPlan first, Duration retention) {
    Dataset table = run.table();
    long forgotten = forget(run, first.cutoff());
    Set<Long> recorded = ids(first.removed());
    SnapshotRemoval removal = new SnapshotRemoval(entries, storage.io(), run);
    for (int left = recorded.size(); left > 0; left -= SnapshotRemoval.MAX) {
      if (!removal.commit(head -> List.of(), head -> stillToRemove(run, head, recorded))) {
        return result(removal.entry(), removal.removed(), removal.whyNot(), retryTime());
      }
    }
    return result(
        removal.entry(),
        removal.removed(),
        "Removed %s snapshots from the metadata, and forgot %s recorded ones."
            .formatted(removal.removed(), forgotten),
        removal.removed() < recorded.size() || removal.carried()
            ? retryTime()
            : nextDue(table, first, retention));
  }

  /** A tag, a transaction or another retention may have come since the first plan. */
  private List<Snapshot> stillToRemove(TaskRun run, TableMetadata head, Set<Long> recorded) {
    Duration retention = policies.of(run.table()).retention();
    return retention == null
        ? List.of()
        : plan(run, head, retention).removed().stream()
            .filter(snapshot -> recorded.contains(snapshot.snapshotId()))
            .toList();
  }

  private TrimPlan plan(TaskRun run, TableMetadata metadata, Duration retention) {
    // Work that begins after this look is no older than this time.
    long now = System.currentTimeMillis();
    Set<Long> awaited = run.onDemand() ? Set.of() : openWork.awaitedByEngines(run.table());
    return new TrimPlan(metadata, retention, openWork.on(run.table()), awaited, now);
  }

  private long forget(TaskRun run, long cutoff) {
    long forgotten = 0;
    do {
      forgotten += records.forgetSome(run.table().id(), cutoff);
    } while (anyEndedBefore(run.table(), cutoff) && run.wanted().getAsBoolean());
    return forgotten;
  }

  private boolean anyEndedBefore(Dataset table, long time) {
    return records.earliestEnd(table.id()).filter(end -> end < time).isPresent();
  }

  private @Nullable Instant nextDue(Dataset table, TrimPlan plan, Duration retention) {
    long due =
        Math.min(
            plan.nextDue(),
            records
                .earliestEnd(table.id())
                .map(end -> end + retention.toMillis())
                .orElse(Long.MAX_VALUE));
    if (due == Long.MAX_VALUE) {
      return null;
    }
    // What is overdue is held by open work, whose end nothing announces.
    return due < System.currentTimeMillis() ? retryTime() : Instant.ofEpochMilli(due + 1);
  }

  private static Instant retryTime() {
    return Instant.now().plus(RETRY);
  }

  private static List<String> otherRefs(TableMetadata table) {
    return table.refs().keySet().stream()
        .filter(name -> !name.equals(SnapshotRef.MAIN_BRANCH))
        .sorted()
        .toList();
  }

  private static List<Snapshot> allButHead(TableMetadata table) {
    return table.snapshots().stream()
        .filter(snapshot -> !Objects.equals(snapshot.snapshotId(), Commit.headOf(table)))
        .toList();
  }

  private static Set<Long> ids(List<Snapshot> snapshots) {
    return snapshots.stream().map(Snapshot::snapshotId).collect(toSet());
  }

  private static TaskResult result(
      @Nullable UUID entry, long snapshots, String note, @Nullable Instant nextDue) {
    return new TaskResult(entry, 0, 0, 0, snapshots, note, nextDue);
  }
}
