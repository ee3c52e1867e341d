package io.junction.service.write;

import io.junction.commit.changes.ReadBudget;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Task;
import io.junction.protocol.EngineReport;
import io.junction.service.gate.Restores;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;

/** Puts a table's rows back as they were in a snapshot. */
final class RestoreJob implements Job {
  private final Restores restores;
  private final ReversalRunner runner;

  @Inject
  RestoreJob(Restores restores, ReversalRunner runner) {
    this.restores = restores;
    this.runner = runner;
  }

  @Override
  public Admissions.Result admit(Request request) {
    return new Admissions.Result.Write(admitted(request).plan());
  }

  @Override
  public EngineReport run(Run run) {
    return runner.run(
        run,
        () -> {
          Restores.Restore restore = admitted(run.request());
          if (!restore.table().id().equals(run.op().datasetId())) {
            throw new JunctionException(
                ErrorCode.UNRESOLVED_TABLE,
                run.op().target()
                    + " is no longer the table that this restore was accepted for. Send it again.");
          }
          return new ReversalRunner.Work(
              Map.of(restore.table(), restore.work().plan(ReadBudget.full())), List.of());
        });
  }

  private Restores.Restore admitted(Request request) {
    return restores.admit(request.subject(), request.id(), request.task(Task.Restore.class));
  }
}
