package io.junction.service.maintenance;

import static java.util.Objects.requireNonNull;

import io.junction.contract.MaintenanceTask;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;

/** Runs one task, for the schedule or on demand, and counts what it does. */
@Singleton
public final class TableTasks {
  private static final List<String> RESULTS = List.of("changed", "idle", "failed");

  private final Compaction compaction;
  private final Map<MaintenanceTask, TableTask> tasks;
  private final MeterRegistry metrics;

  @Inject
  TableTasks(Compaction compaction, Trim trim, Clean clean, MeterRegistry metrics) {
    this.compaction = compaction;
    this.metrics = metrics;
    tasks =
        Map.of(
            MaintenanceTask.COMPACT,
            compaction,
            MaintenanceTask.TRIM,
            trim,
            MaintenanceTask.CLEAN,
            clean);
    // A series that appears only with its first event has no rate at that event.
    for (MaintenanceTask task : tasks.keySet()) {
      RESULTS.forEach(result -> runs(task, result).increment(0));
      count(task, 0, 0);
    }
  }

  public TaskResult run(MaintenanceTask task, TaskRun run) {
    return counted(task, requireNonNull(tasks.get(task)), run);
  }

  /** The part of a compaction that merges manifests. */
  public TaskResult rewriteManifests(TaskRun run) {
    return counted(MaintenanceTask.COMPACT, compaction::rewriteManifests, run);
  }

  private TaskResult counted(MaintenanceTask name, TableTask task, TaskRun run) {
    if (run.dryRun()) {
      return task.run(run);
    }
    String result = "failed";
    try {
      TaskResult done = task.run(run);
      count(name, done.filesRemoved(), done.bytesRemoved());
      result = done.operationId() == null ? "idle" : "changed";
      return done;
    } finally {
      runs(name, result).increment();
    }
  }

  private Counter runs(MaintenanceTask task, String result) {
    return Counter.builder("junction.maintenance.runs")
        .description("Tasks of upkeep that this worker ran")
        .tags("task", task.code(), "result", result)
        .register(metrics);
  }

  private void count(MaintenanceTask task, long files, long bytes) {
    Counter.builder("junction.maintenance.removed.files")
        .description("Files that this worker's tasks replaced or deleted")
        .tag("task", task.code())
        .register(metrics)
        .increment((double) files);
    Counter.builder("junction.maintenance.removed.bytes")
        .description("Their size")
        .tag("task", task.code())
        .register(metrics)
        .increment((double) bytes);
  }
}
