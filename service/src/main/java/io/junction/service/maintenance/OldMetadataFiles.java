package io.junction.service.maintenance;

import io.junction.commit.compact.OldMetadata;
import io.junction.commit.storage.Location;
import io.junction.commit.storage.Storage;
import io.junction.contract.JunctionException;
import io.junction.service.upkeep.SharedLocations;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.TableMetadata;

/** Decides which of a table's old metadata files a compaction deletes. */
final class OldMetadataFiles {
  /** Fewer are not worth a ledger entry. */
  private static final int MIN_FILES = 5;

  private static final int MAX_FILES = 5_000;

  /** For a reader that has the catalog's pointer and has yet to open the file. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  private static final Duration RECHECK = Duration.ofHours(1);

  private final Storage storage;
  private final SharedLocations locations;

  @Inject
  OldMetadataFiles(Storage storage, SharedLocations locations) {
    this.storage = storage;
    this.locations = locations;
  }

  /** Oldest first. */
  List<String> toDelete(TaskRun run, TableMetadata table, CompactionReport report) {

    int min = run.onDemand() ? 1 : MIN_FILES;
    if (!Background.call(run.wanted(), () -> OldMetadata.has(min, table, storage.io()))
        || !isAlone(run, table, report)) {
      return List.of();
    }
    List<OldMetadata.File> old =
        Background.call(run.wanted(), () -> OldMetadata.of(table, storage.io()));
    Instant now = Instant.now();
    List<String> due =
        old.stream()
            .takeWhile(file -> run.onDemand() || file.unneededSince().plus(GRACE).isBefore(now))
            .limit(run.onDemand() ? Long.MAX_VALUE : MAX_FILES)
            .map(OldMetadata.File::location)
            .toList();
    if (due.size() < min || old.size() - due.size() >= min) {
      report.dueAt(now.plus(GRACE));
    }
    return due.size() < min ? List.of() : due;
  }

  /** Another table may have been registered from one of these files. */
  private boolean isAlone(TaskRun run, TableMetadata table, CompactionReport report) {
    Location home = Location.of(table.location()).orElseThrow().real();
    Instant readAfter = Instant.now().minus(Duration.ofDays(1));
    try {
      if (!Background.call(
          run.wanted(), () -> locations.isShared(run.table(), home, readAfter, () -> {}))) {
        return true;
      }
      report.remark("Old metadata files stay, since another table uses the location.");
    } catch (JunctionException unknown) {
      report.remark("Old metadata files stay for now. " + unknown.detail());
      report.dueAt(Instant.now().plus(RECHECK));
    }
    return false;
  }
}
