package io.junction.chaos;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toMap;

import io.junction.contract.Outcome;
import io.junction.lab.DatasetRow;
import io.junction.lab.EngineCommitAges;
import io.junction.lab.Entry;
import io.junction.lab.Inspector;
import io.junction.lab.RetainedTables;
import io.junction.lab.UpkeepWaits;
import io.junction.lab.Violation;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jdbi.v3.core.JdbiException;

/** Watches a workspace's snapshots all through a run, and judges upkeep at its end. */
final class UpkeepChecker implements AutoCloseable {
  private static final Duration LOOK_PAUSE = Duration.ofMillis(500);
  private static final int ROUNDS_PER_LINE = 20;
  private static final Duration READ_PAUSE = Duration.ofSeconds(1);

  /** Covers Clean's waits, the last merge, and what a killed worker has left to its lease. */
  private static final Duration SETTLE_MARGIN = Duration.ofMinutes(5);

  /**
   * What upkeep did, and how much of it the checker saw.
   *
   * @param landedUnderFaults each task's committed entries while writes were sent
   * @param compared the compactions' snapshots whose rows were compared with their parents'
   * @param longestGapSeconds between two looks. Beyond the retention, snapshots may seem lost
   * @param settledSeconds from the last write until nothing was left to trim or clean
   */
  record Summary(
      long retentionSeconds,
      Map<String, Long> landedUnderFaults,
      Map<String, Long> landed,
      int snapshotsSeen,
      int snapshotsRead,
      long compactionSnapshots,
      int compared,
      long undosRefused,
      double longestGapSeconds,
      long settledSeconds) {}

  record Verdict(Summary summary, List<Violation> violations) {}

  private final Inspector inspector;
  private final Duration retention;
  private final SnapshotWatch watch;
  private final SnapshotReads reads;
  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(2);

  /** Looking has a thread of its own, so that slow reads cannot make it miss a snapshot. */
  UpkeepChecker(Inspector inspector, Duration retention) {
    this.inspector = inspector;
    this.retention = retention;
    watch = new SnapshotWatch(new RetainedTables(inspector), retention, InstantSource.system());
    reads = new SnapshotReads(watch::look);
    repeat(watch::look, LOOK_PAUSE);
    repeat(reads::check, READ_PAUSE);
  }

  Collection<Snapshot> seen(UUID table) {
    return watch.seen(table);
  }

  /** Called as the writes end. It lets the schedule finish by itself, within a limit. */
  Verdict check(ChaosHistory history) throws InterruptedException {
    Instant writesEnded = Instant.now();
    reads.checkAfresh();
    // The last compaction's inputs have a retention of their own before them.
    Instant deadline = writesEnded.plus(retention.multipliedBy(2)).plus(SETTLE_MARGIN);
    List<Violation> found = new ArrayList<>();
    try (EngineCommitAges engines = new EngineCommitAges(inspector)) {
      found.addAll(leftoversBy(deadline, engines));
    }
    Duration settled = Duration.between(writesEnded, Instant.now());
    reads.checkAfresh();

    List<Entry> entries = inspector.entries();
    UpkeepLedger ledger = new UpkeepLedger(entries);
    Map<Integer, Write> writes = history.sent().stream().collect(toMap(Write::id, write -> write));
    found.addAll(watch.violations());
    found.addAll(reads.violations());
    reads.noMergeCompared().ifPresent(found::add);
    found.addAll(ledger.neverRan(writesEnded));
    found.addAll(
        ledger.failedWrites(
            history.answers(), id -> writersOf(requireNonNull(writes.get(id)), entries)));
    List<Snapshot> seen = watch.seen();
    Summary summary =
        new Summary(
            retention.toSeconds(),
            ledger.landedBy(writesEnded),
            ledger.landedBy(Instant.now()),
            seen.size(),
            reads.snapshotsRead(),
            seen.stream().filter(each -> DataOperations.REPLACE.equals(each.operation())).count(),
            reads.compactionsCompared(),
            RowChecker.verdicts(history.answers()).values().stream()
                .filter(Answer::excused)
                .count(),
            Math.ceil(watch.longestGap().toMillis() / 100.0) / 10,
            settled.toSeconds());
    return new Verdict(summary, found);
  }

  /** One line on how far upkeep has come. */
  String progress() {
    String found =
        Stream.concat(watch.violations().stream(), reads.violations().stream())
            .findFirst()
            .map(first -> ". First violation: " + first)
            .orElse("");
    try {
      return "Upkeep so far: "
          + new UpkeepLedger(inspector.entries()).landedBy(Instant.now())
          + found;
    } catch (JdbiException postgresIsDown) {
      return "PostgreSQL is down" + found;
    }
  }

  @Override
  public void close() {
    threads.shutdown();
  }

  private List<Violation> leftoversBy(Instant deadline, EngineCommitAges engines)
      throws InterruptedException {
    for (int round = 1; Instant.now().isBefore(deadline); round++) {
      engines.skipTheWait();
      UpkeepWaits.skip(inspector);
      try {
        List<Violation> left = watch.overdue();
        left = left.isEmpty() ? inspector.unreachedFiles() : left;
        if (left.isEmpty()) {
          return left;
        } else if (round % ROUNDS_PER_LINE == 0) {
          System.err.printf("Waiting for upkeep: %s, and %s more.%n", left.get(0), left.size() - 1);
        }
      } catch (NotFoundException cleanedMeanwhile) {
        // The next round reads newer metadata.
      }
      Thread.sleep(READ_PAUSE.toMillis());
    }
    return Stream.concat(watch.overdue().stream(), inspector.unreachedFiles().stream()).toList();
  }

  /** A trim signs no snapshot, so it is found by its entry. */
  private List<UUID> writersOf(Write write, List<Entry> entries) {
    List<UUID> tables =
        inspector.datasets().stream()
            .filter(table -> write.tables().contains(table.name()))
            .map(DatasetRow::id)
            .toList();
    Stream<UUID> signers =
        tables.stream()
            .flatMap(table -> watch.seen(table).stream())
            .flatMap(snapshot -> Stream.ofNullable(SnapshotWatch.signerOf(snapshot)))
            .map(UUID::fromString);
    Stream<UUID> tasks =
        entries.stream()
            .filter(entry -> entry.isUpkeep() && entry.outcome() == Outcome.COMMITTED)
            .filter(entry -> tables.stream().anyMatch(id -> id.equals(entry.datasetId())))
            .map(Entry::id);
    return Stream.concat(signers, tasks).toList();
  }

  private void repeat(Runnable check, Duration pause) {
    Runnable round =
        () -> {
          try {
            check.run();
          } catch (JdbiException postgresIsDown) {
            // Upkeep stands still too, and the next round catches up.
          } catch (RuntimeException | LinkageError e) {
            System.err.println("A look at the snapshots failed: " + e);
          }
        };
    var unused = threads.scheduleWithFixedDelay(round, 0, pause.toMillis(), MILLISECONDS);
  }
}
