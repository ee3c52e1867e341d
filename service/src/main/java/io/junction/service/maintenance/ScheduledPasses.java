package io.junction.service.maintenance;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.MaintenanceTask;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.maintenance.MaintenanceQueue;
import io.junction.ledger.maintenance.Policies;
import io.junction.service.StepCancelled;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The schedule's work: one pass over one table that is due. */
@Singleton
public final class ScheduledPasses {
  /** The principal of the schedule's ledger entries. */
  static final String PRINCIPAL = "junction";

  private static final Logger LOG = LoggerFactory.getLogger(ScheduledPasses.class);
  private static final Duration RENEWAL = Duration.ofSeconds(2);

  private final MaintenanceQueue queue;
  private final Policies policies;
  private final Datasets datasets;
  private final BiFunction<MaintenanceTask, TaskRun, TaskResult> tasks;
  private final Consumer<Dataset> measure;

  @Inject
  ScheduledPasses(
      MaintenanceQueue queue,
      Policies policies,
      Datasets datasets,
      TableTasks tasks,
      HealthChecks health) {
    this(queue, policies, datasets, tasks::run, health::record);
  }

  ScheduledPasses(
      MaintenanceQueue queue,
      Policies policies,
      Datasets datasets,
      BiFunction<MaintenanceTask, TaskRun, TaskResult> tasks,
      Consumer<Dataset> measure) {
    this.queue = queue;
    this.policies = policies;
    this.datasets = datasets;
    this.tasks = tasks;
    this.measure = measure;
  }

  /**
   * False if no table is due, or there is no room for another pass.
   *
   * @param collect whether to take in the latest writes. Done for every table, that would pass over
   *     a busy one without a pause
   */
  public boolean next(boolean collect, Runnable heartbeat) {
    if (collect) {
      queue.collect();
    }
    MaintenanceQueue.Pass pass = queue.claim().orElse(null);
    if (pass == null) {
      return false;
    }
    datasets
        .find(pass.datasetId())
        .ifPresent(table -> maintain(table, pass, new Lease(pass, heartbeat)));
    return true;
  }

  /** A task that fails does not keep the others from running: trim and clean need no engine. */
  private void maintain(Dataset table, MaintenanceQueue.Pass pass, Lease lease) {
    List<MaintenanceTask> scheduled = policies.scheduled(table);
    List<Instant> due = new ArrayList<>();
    List<String> errors = new ArrayList<>();
    boolean outage = true;
    for (MaintenanceTask task : scheduled) {
      try {
        if (lease.getAsBoolean()) {
          Optional.ofNullable(
                  tasks.apply(task, new TaskRun(table, PRINCIPAL, false, false, lease)).nextDue())
              .ifPresent(due::add);
        }
      } catch (StepCancelled cancelled) {
        queue.finish(pass, Instant.EPOCH);
        throw cancelled;
      } catch (RuntimeException e) {
        // The message may hold a file's path, and so a partition's value. The queue gets only the
        // code.
        ErrorCode code = e instanceof JunctionException own ? own.code() : ErrorCode.INTERNAL;
        LOG.warn("The task {} failed on table {}", task.code(), table.id(), e);
        errors.add(task.code() + " (" + code.code() + ")");
        outage &= code == ErrorCode.UNAVAILABLE || code == ErrorCode.ENGINE_UNAVAILABLE;
      }
    }
    if (!errors.isEmpty()) {
      queue.fail(pass, String.join(", ", errors), outage);
    } else if (!lease.held) {
      queue.finish(pass, Instant.EPOCH);
    } else {
      queue.finish(pass, due.stream().min(Comparator.naturalOrder()).orElse(null));
      if (!scheduled.isEmpty()) {
        queue.noteMaintained(table);
        measure.accept(table);
      }
    }
  }

  /** Tells a task whether to go on. */
  private final class Lease implements BooleanSupplier {
    private final MaintenanceQueue.Pass pass;
    private final Runnable heartbeat;
    private volatile long renewedAt = System.nanoTime();
    private volatile boolean held = true;

    Lease(MaintenanceQueue.Pass pass, Runnable heartbeat) {
      this.pass = pass;
      this.heartbeat = heartbeat;
    }

    @Override
    public boolean getAsBoolean() {
      heartbeat.run();
      if (held && System.nanoTime() - renewedAt > RENEWAL.toNanos()) {
        renewedAt = System.nanoTime();
        held = queue.renew(pass);
      }
      return held;
    }
  }
}
