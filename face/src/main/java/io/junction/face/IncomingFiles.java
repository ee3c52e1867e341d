package io.junction.face;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.junction.commit.Commit;
import io.junction.commit.Lake;
import io.junction.commit.rules.ManifestRules;
import io.junction.ledger.index.Dataset;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Checks and syncs the files of another engine's commit, before any deadline runs for it. After a
 * long time at that the engine may have given up, seen no commit in the table, and deleted them. So
 * it must send the commit again, which then finds this work done.
 */
final class IncomingFiles {
  private record Done(UUID table, List<String> manifestLists) {}

  private final Lake lake;
  private final Predicate<String> exempt;
  private final Duration maxTime;
  private final Cache<Done, Boolean> awaitingResend =
      Caffeine.newBuilder().maximumSize(1_000).expireAfterWrite(Duration.ofMinutes(10)).build();

  IncomingFiles(Lake lake) {
    this(lake, file -> false, TableReserved.MAX_WAIT);
  }

  /** For tests. Iceberg's compatibility kit commits made-up paths, which have to be exempt. */
  IncomingFiles(Lake lake, Predicate<String> exempt, Duration maxTime) {
    this.lake = lake;
    this.exempt = exempt;
    this.maxTime = maxTime;
  }

  /** The base is null for a create. */
  void admit(Dataset table, Commit commit, @Nullable TableMetadata base) {
    Done done =
        new Done(
            table.id(), commit.snapshots().stream().map(Snapshot::manifestListLocation).toList());
    if (commit.snapshots().isEmpty() || awaitingResend.getIfPresent(done) != null) {
      return;
    }
    long start = System.nanoTime();
    ManifestRules.check(lake, table, commit, base, exempt);
    lake.fence().syncAhead(commit);
    if (System.nanoTime() - start > maxTime.toNanos()) {
      awaitingResend.put(done, true);
      throw new SendAgain("The commit's files took long to check and sync. That is done now.");
    }
  }
}
