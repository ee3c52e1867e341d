package io.junction.service.maintenance;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.junction.commit.compact.OldMetadata;
import io.junction.commit.storage.Location;
import io.junction.commit.storage.Storage;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.service.upkeep.SharedLocations;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.TableMetadata;

/** Decides which of a table's old metadata files a compaction deletes. */
final class OldMetadataFiles {
  /** Fewer are not worth a ledger entry. */
  private static final int MIN_FILES = 5;

  /** For a reader that has the catalog's pointer and has yet to open the file. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  private static final Duration RECHECK = Duration.ofHours(1);

  private final Storage storage;
  private final SharedLocations locations;
  private final Cache<UUID, Boolean> shared =
      Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(RECHECK).build();

  @Inject
  OldMetadataFiles(Storage storage, SharedLocations locations) {
    this.storage = storage;
    this.locations = locations;
  }

  /** Oldest first. */
  List<String> toDelete(TaskRun run, TableMetadata table, CompactionReport report) {
    List<OldMetadata.File> old =
        Background.call(run.wanted(), () -> OldMetadata.of(table, storage.io()));
    int min = run.onDemand() ? 1 : MIN_FILES;
    if (old.size() < min || !isAlone(run, table, report)) {
      return List.of();
    }
    Instant now = Instant.now();
    List<String> due =
        old.stream()
            .takeWhile(file -> run.onDemand() || file.unneededSince().plus(GRACE).isBefore(now))
            .map(OldMetadata.File::location)
            .toList();
    if (due.size() < min || old.size() - due.size() >= min) {
      report.dueAt(now.plus(GRACE));
    }
    return due.size() < min ? List.of() : due;
  }

  /** Another table may have been registered from one of these files. */
  private boolean isAlone(TaskRun run, TableMetadata table, CompactionReport report) {
    Boolean known = run.onDemand() ? null : shared.getIfPresent(run.table().id());
    if (known == null) {
      known = Background.call(run.wanted(), () -> mayBeShared(run, table));
      shared.put(run.table().id(), known);
    }
    if (known) {
      report.remark("Old metadata files stay, since another table may use the location.");
    }
    return !known;
  }

  private boolean mayBeShared(TaskRun run, TableMetadata table) {
    Location home = Location.of(table.location()).orElseThrow().real();
    try {
      return locations.isShared(
          run.table(), home, Instant.now().minus(Duration.ofDays(1)), () -> {});
    } catch (JunctionException unreadable) {
      if (unreadable.code() == ErrorCode.UNAVAILABLE) {
        throw unreadable;
      }
      return true;
    }
  }
}
