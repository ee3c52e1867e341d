package io.junction.service.maintenance;

import io.junction.commit.MaintenanceEntries;
import io.junction.commit.MaintenanceEntry;
import io.junction.ledger.maintenance.Candidates.Candidate;
import io.junction.ledger.maintenance.Cleanings;
import io.junction.ledger.maintenance.WorkInFlight;
import io.junction.service.upkeep.SharedLocations;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Deletes those of a table's candidates whose wait is over. */
final class CleanSweep {
  private final Cleanings clock;
  private final WorkInFlight inFlight;
  private final SharedLocations shared;
  private final MaintenanceEntries entries;

  @Inject
  CleanSweep(
      Cleanings clock, WorkInFlight inFlight, SharedLocations shared, MaintenanceEntries entries) {
    this.clock = clock;
    this.inFlight = inFlight;
    this.shared = shared;
    this.entries = entries;
  }

  TaskResult sweep(
      TaskRun run, CleanPass pass, CleanWaits waits, boolean erasing, CleanHeartbeat heartbeat) {
    Instant soon = clock.now().plus(CleanWaits.MIN_DELAY);
    Instant lastDue = pass.count(file -> !waits.dueAt(file).isAfter(soon)).lastDue;
    while (lastDue != null && clock.now().isBefore(lastDue)) {
      heartbeat.run();
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }

    // Work that began after a file was listed did not write it, and cannot have reached it.
    Instant runningSince = inFlight.runningSince(run.table(), erasing);
    Instant now = clock.now();
    Predicate<Candidate> due =
        file -> !waits.dueAt(file).isAfter(now) && file.foundAt().isBefore(runningSince);
    Instant lastFound = pass.count(due).lastFound;
    if (lastFound == null) {
      return result(null, new CleanPass.Tally(), pass);
    }
    if (shared.isShared(run.table(), CleanRules.homeOf(run.table()), lastFound, heartbeat)) {
      throw new CleanListing.AllStay(CleanRules.SHARED);
    }
    // A statement that has just been staged no longer counts as running.
    pass.recheck();

    try (MaintenanceEntry entry = entries.open(run.table(), run.principal(), "CLEAN")) {
      pass.condemn(due);
      pass.recheck();
      TaskResult result = result(entry.id(), pass.deleteCondemned(due), pass);
      entry.done(result.note());
      return result;
    }
  }

  private static TaskResult result(@Nullable UUID entry, CleanPass.Tally deleted, CleanPass pass) {
    CleanPass.Tally left = pass.count(file -> true);
    String note = "Deleted %s.".formatted(files(deleted.files)) + waiting(left.files);
    return new TaskResult(entry, deleted.files, 0, deleted.bytes, 0, note, left.firstDue);
  }

  static String files(long count) {
    return count + (count == 1 ? " file" : " files");
  }

  static String waiting(long count) {
    return count == 0
        ? ""
        : " %s that nothing needs must wait, in case of a write or a query in flight."
            .formatted(files(count));
  }
}
