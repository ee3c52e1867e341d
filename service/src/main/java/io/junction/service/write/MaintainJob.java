package io.junction.service.write;

import static java.util.stream.Collectors.joining;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.MaintenanceReport;
import io.junction.contract.MaintenanceTask;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Task;
import io.junction.contract.Waiting;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.maintenance.MaintenanceQueue;
import io.junction.ledger.maintenance.MaintenanceReports;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.protocol.EngineReport;
import io.junction.service.gate.Maintains;
import io.junction.service.maintenance.TableTasks;
import io.junction.service.maintenance.TaskResult;
import io.junction.service.maintenance.TaskRun;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs tasks of upkeep on demand. Each makes its own entry, and this one holds their reports. */
final class MaintainJob implements Job {
  private static final Logger LOG = LoggerFactory.getLogger(MaintainJob.class);

  private final Maintains maintains;
  private final TableTasks tasks;
  private final MaintenanceReports reports;
  private final MaintenanceQueue queue;
  private final Attempts attempts;
  private final Ledger ledger;

  @Inject
  MaintainJob(
      Maintains maintains,
      TableTasks tasks,
      MaintenanceReports reports,
      MaintenanceQueue queue,
      Attempts attempts,
      Ledger ledger) {
    this.maintains = maintains;
    this.tasks = tasks;
    this.reports = reports;
    this.queue = queue;
    this.attempts = attempts;
    this.ledger = ledger;
  }

  @Override
  public Admissions.Result admit(Request request) {
    return new Admissions.Result.Write(admitted(request).plan());
  }

  @Override
  public EngineReport run(Run run) {
    return run(run, tasks::run);
  }

  EngineReport rewriteManifests(Run run) {
    return run(run, (compact, table) -> tasks.rewriteManifests(table));
  }

  /** Works on a thread of its own, since one call to storage can take longer than a heartbeat. */
  private EngineReport run(Run run, BiFunction<MaintenanceTask, TaskRun, TaskResult> runner) {
    Request request = run.request();
    Dataset table = admitted(request).table();
    if (!table.id().equals(run.op().datasetId())) {
      throw new JunctionException(
          ErrorCode.UNRESOLVED_TABLE,
          run.op().target() + " is no longer the table that this was accepted for. Send it again.");
    } else if (attempts.bindLocal(run.claim(), request.subject()).isEmpty()) {
      return Verdicts.revoked();
    }
    AtomicBoolean wanted = new AtomicBoolean(true);
    TaskRun each =
        new TaskRun(
            table, request.subject().principal(), request.statement().dryRun(), true, wanted::get);
    try {
      return JobThread.start("maintain", () -> runAll(run, each, runner))
          .await(run.wanted(), failure -> reportOf(run, failure));
    } finally {
      wanted.set(false);
    }
  }

  /** A later attempt goes on where the last one stopped. */
  private EngineReport runAll(
      Run run, TaskRun each, BiFunction<MaintenanceTask, TaskRun, TaskResult> runner) {
    UUID id = run.op().id();
    List<MaintenanceTask> left = new ArrayList<>(run.request().task(Task.Maintain.class).tasks());
    left.removeAll(reports.of(id).stream().map(MaintenanceReport::task).toList());
    for (MaintenanceTask task : left) {
      TaskResult result = runner.apply(task, each);
      MaintenanceReport report =
          new MaintenanceReport(
              task,
              result.operationId(),
              result.filesRemoved(),
              result.filesAdded(),
              result.bytesRemoved(),
              result.snapshotsRemoved(),
              result.note());
      boolean wanted = each.wanted().getAsBoolean();
      if (wanted || changedSomething(report)) {
        reports.add(id, report);
      }
      if (!wanted) {
        return Verdicts.revoked();
      }
    }
    if (!each.dryRun()) {
      queue.noteMaintained(each.table());
      closeIfChanged(run);
    }
    return new EngineReport.Succeeded(0);
  }

  /** Otherwise the entry ends like any write that had nothing to do. */
  private void closeIfChanged(Run run) {
    String landed =
        reports.of(run.op().id()).stream()
            .filter(this::changedSomething)
            .map(report -> report.task().code() + " as operation " + report.operationId())
            .collect(joining(", "));
    if (!landed.isEmpty()) {
      Proof proof =
          new Proof(Proof.Kind.INDEX, "The ledger shows what its tasks did: " + landed + ".");
      ledger.apply(run.op().id(), new Event.IndexChanged(run.claim().attempt(), proof));
    }
  }

  private boolean changedSomething(MaintenanceReport report) {
    UUID entry = report.operationId();
    return entry != null
        && (report.filesRemoved() + report.snapshotsRemoved() > 0 || ledger.get(entry).committed());
  }

  private static EngineReport reportOf(Run run, Throwable failure) {
    if (failure instanceof JunctionException own) {
      return switch (own.code()) {
        case ENGINE_UNAVAILABLE ->
            new EngineReport.Interrupted(Waiting.of(Waiting.Reason.ENGINE, own.detail()));
        case UNAVAILABLE ->
            new EngineReport.Interrupted(Waiting.of(Waiting.Reason.CATALOG, own.detail()));
        default -> new EngineReport.Rejected(StatementError.of(own.code(), own.detail()));
      };
    }
    LOG.warn("The maintain {} was cut short", run.op().id(), failure);
    return new EngineReport.Interrupted(
        Waiting.of(
            Waiting.Reason.CATALOG,
            "The catalog, the ledger or the storage failed during a task. The worker's log has the cause."));
  }

  private Maintains.Maintain admitted(Request request) {
    return maintains.admit(request.subject(), request.id(), request.task(Task.Maintain.class));
  }
}
