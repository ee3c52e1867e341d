package io.junction.service.maintenance;

import static java.util.stream.Collectors.toSet;

import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.MaintenanceEntries;
import io.junction.commit.MaintenanceEntry;
import io.junction.commit.past.Checkpoints;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** The commits with which one run removes snapshots, each under an entry of its own. */
final class SnapshotRemoval {
  /** Iceberg goes through all snapshots for each that it removes, and meanwhile writes wait. */
  static final int MAX = 2_000;

  private final MaintenanceEntries entries;
  private final FileIO io;
  private final TaskRun run;
  private @Nullable UUID entry;
  private long removed;
  private int asked;
  private boolean carried;
  private String whyNot = "It was stopped.";

  SnapshotRemoval(MaintenanceEntries entries, FileIO io, TaskRun run) {
    this.io = io;
    this.entries = entries;
    this.run = run;
  }

  /**
   * Removes the refs, and the first {@link #MAX} of the snapshots. False if that may not have
   * landed.
   */
  boolean commit(
      Function<TableMetadata, List<String>> refs,
      Function<TableMetadata, List<Snapshot>> snapshots) {
    if (!run.wanted().getAsBoolean()) {
      return false;
    }
    try (MaintenanceEntry opened = entries.open(run.table(), run.principal(), Trim.VERB)) {
      entry = opened.id();
      CommitResult result =
          opened.commit(
              head -> removing(head, refs.apply(head), snapshots.apply(head)), run.wanted());
      if (result instanceof CommitResult.Landed) {
        removed += asked;
        return true;
      } else if (result instanceof CommitResult.Refused refused) {
        throw refused.reason();
      }
      whyNot =
          result instanceof CommitResult.Conflict conflict
              ? "It gave way. " + conflict.reason().getMessage()
              : "The outcome of its commit is not known yet.";
      return false;
    }
  }

  /** The last one. */
  @Nullable UUID entry() {
    return entry;
  }

  long removed() {
    return removed;
  }

  /** Whether main has a new head, for the sake of streaming writers' checkpoints. */
  boolean carried() {
    return carried;
  }

  String whyNot() {
    return whyNot;
  }

  /** Catalogs built on older releases of Iceberg take only one snapshot in each update. */
  private Commit removing(TableMetadata head, List<String> refs, List<Snapshot> snapshots) {
    asked = Math.min(MAX, snapshots.size());
    Commit carrying =
        Checkpoints.carriedPast(
            snapshots.stream().limit(MAX).map(Snapshot::snapshotId).collect(toSet()), head, io);
    carried |= carrying.movesMain();
    Commit withoutStrays = carrying.updating(removingStrayStatistics(head));
    return withoutStrays.updating(
        Stream.concat(
                refs.stream().map(MetadataUpdate.RemoveSnapshotRef::new),
                snapshots.stream()
                    .limit(MAX)
                    .map(snapshot -> new MetadataUpdate.RemoveSnapshots(snapshot.snapshotId())))
            .toArray(MetadataUpdate[]::new));
  }

  /** Statistics go with their snapshot. Those that came after it had gone would stay for ever. */
  private static MetadataUpdate[] removingStrayStatistics(TableMetadata head) {
    return Stream.concat(
            head.statisticsFiles().stream()
                .filter(file -> head.snapshot(file.snapshotId()) == null)
                .map(file -> new MetadataUpdate.RemoveStatistics(file.snapshotId())),
            head.partitionStatisticsFiles().stream()
                .filter(file -> head.snapshot(file.snapshotId()) == null)
                .map(file -> new MetadataUpdate.RemovePartitionStatistics(file.snapshotId())))
        .toArray(MetadataUpdate[]::new);
  }
}
