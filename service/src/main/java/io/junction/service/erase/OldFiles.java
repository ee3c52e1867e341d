package io.junction.service.erase;

import com.google.common.collect.Iterables;
import io.junction.commit.past.TrimmedSnapshots;
import io.junction.commit.storage.Location;
import io.junction.commit.storage.Manifests;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.service.maintenance.Clean;
import io.junction.service.maintenance.Compaction;
import io.junction.service.maintenance.TaskResult;
import io.junction.service.maintenance.Trim;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/** Takes deleted rows out of a table's files, by the strong forms of the three upkeep tasks. */
final class OldFiles {
  private final Compaction compaction;
  private final Trim trim;
  private final Clean clean;
  private final UpstreamGateway upstream;
  private final TrimmedSnapshots trimmed;
  private final Storage storage;

  @Inject
  OldFiles(
      Compaction compaction,
      Trim trim,
      Clean clean,
      UpstreamGateway upstream,
      TrimmedSnapshots trimmed,
      Storage storage) {
    this.storage = storage;
    this.compaction = compaction;
    this.trim = trim;
    this.clean = clean;
    this.upstream = upstream;
    this.trimmed = trimmed;
  }

  /**
   * Clean deletes only inside a table's location, and an adopted table may have files elsewhere.
   */
  void requireAllInReach(EraseRun run) {
    if (!run.table.adopted()) {
      return;
    }
    TableMetadata table = upstream.load(run.table);
    Location home = Location.of(table.location()).orElseThrow().real();
    Consumer<String> check =
        path -> {
          if (Location.of(path).map(Location::real).filter(home::holds).isEmpty()) {
            throw new JunctionException(
                ErrorCode.CONFLICT,
                run.table.fullName()
                    + " has files outside its location, which Junction never deletes. Copy the other rows to a new table, and delete this one's files yourself.");
          }
        };
    check.accept(table.metadataFileLocation());
    Set<String> read = new HashSet<>();
    for (Snapshot snapshot : Iterables.concat(table.snapshots(), trimmed.of(run.table))) {
      for (ManifestFile manifest : snapshot.allManifests(storage.io())) {
        run.requireWanted();
        if (read.add(manifest.path())) {
          check.accept(manifest.path());
          Manifests.eachFile(manifest, storage.io(), file -> check.accept(file.location()));
        }
      }
    }
  }

  void rewrite(EraseRun run) {
    requireDone(run, compaction.rewrite(run.task()), "The rewrite of the table's files");
  }

  void trim(EraseRun run) {
    noteRefs(run, upstream.load(run.table));
    run.save();
    TaskResult result = trim.forgetAll(run.task());
    run.tally.snapshots += result.snapshotsRemoved();
    requireDone(run, result, "The removal of the table's snapshots");
  }

  void clean(EraseRun run, Instant before) {
    TaskResult result = clean.now(run.task(), before);
    run.tally.files += result.filesRemoved();
    requireDone(run, result, "The deletion of the table's old files");
  }

  void preview(EraseRun run) {
    TableMetadata table = upstream.load(run.table);
    noteRefs(run, table);
    run.tally.snapshots = (long) table.snapshots().size() + Iterables.size(trimmed.of(run.table));
  }

  private static void noteRefs(EraseRun run, TableMetadata table) {
    table.refs().keySet().stream()
        .filter(ref -> !ref.equals(SnapshotRef.MAIN_BRANCH))
        .sorted()
        .forEachOrdered(run.tally.refs::add);
  }

  /** A task that was stopped may return like one that had nothing to do. */
  private static void requireDone(EraseRun run, TaskResult result, String what) {
    run.requireWanted();
    if (result.nextDue() != null) {
      run.save();
      throw new EraseRun.Paused(what + " is not complete yet, and is tried again.");
    }
  }
}
