package io.junction.service.maintenance;

import io.junction.contract.MaintenanceTask;
import io.junction.ledger.maintenance.MaintenanceQueue;
import io.junction.ledger.maintenance.Policy;
import java.util.ArrayList;
import java.util.List;

/** What an owner should do about a table that the schedule treats in this way. */
record HealthAdvice(
    Policy policy, List<MaintenanceTask> scheduled, MaintenanceQueue.Status status) {
  private static final int MANY_SMALL_FILES = 100;
  private static final int MANY_DELETE_FILES = 10;
  private static final int MANY_SNAPSHOTS = 100;

  List<String> on(FileCounts.Counts counts, int snapshots) {
    List<String> advice = new ArrayList<>();
    if (status.lastError() != null && !scheduled.isEmpty()) {
      advice.add(
          "Its last maintenance failed in %s, and will be tried again. Run `junction maintain` to see the cause."
              .formatted(status.lastError()));
    }
    boolean scattered =
        counts.mergeable() >= MANY_SMALL_FILES || counts.deleteFiles() >= MANY_DELETE_FILES;
    if (scattered && !scheduled.contains(MaintenanceTask.COMPACT)) {
      advice.add(
          "Small files and delete files slow its reads, and nothing compacts it. " + remedy());
    } else if (scattered && status.maintainedAt() == null) {
      advice.add(
          "Small files and delete files slow its reads. The schedule compacts it after a write, and `junction maintain` at once.");
    } else if (scattered) {
      advice.add(
          "It has many small files or delete files. If the schedule leaves them, `junction maintain` says why.");
    }
    if (snapshots >= MANY_SNAPSHOTS && policy.retention() == null) {
      advice.add(
          "It keeps every snapshot, so each write takes longer than the last. Set a retention with `junction table set --retention`.");
    } else if (snapshots >= MANY_SNAPSHOTS && !scheduled.contains(MaintenanceTask.TRIM)) {
      advice.add("Nothing removes its snapshots after their retention. " + remedy());
    }
    return advice;
  }

  /** With maintenance on, only being read-only keeps the schedule away. */
  private String remedy() {
    return policy.maintenance()
        ? "It is read-only: allow writes, and the schedule takes it up."
        : "Run `junction maintain`, or turn the schedule on with `junction table set --maintenance on`.";
  }
}
