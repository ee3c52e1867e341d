package io.junction.service.write;

import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the job for a request. */
@Singleton
public final class Jobs {
  private final Job sql;
  private final Job transaction;
  private final CallJob call;
  private final Scripts scripts;
  private final Map<Class<? extends Task>, Job> byTask;

  @Inject
  Jobs(
      SqlJob sql,
      TransactionJob transaction,
      Scripts scripts,
      LoadJob load,
      UndoJob undo,
      UndropJob undrop,
      RestoreJob restore,
      MaintainJob maintain,
      EraseJob erase,
      CallJob call) {
    this.sql = sql;
    this.call = call;
    this.transaction = transaction;
    this.scripts = scripts;
    byTask =
        Map.of(
            Task.Begin.class,
            transaction,
            Task.Load.class,
            load,
            Task.Undo.class,
            undo,
            Task.Undrop.class,
            undrop,
            Task.Restore.class,
            restore,
            Task.Maintain.class,
            maintain,
            Task.Erase.class,
            erase);
  }

  /** The one that admits a request. */
  Job of(StatementRequest request) {
    return ofTask(request)
        .orElseGet(
            () -> call.takes(request) ? call : scripts.isScript(request) ? transaction : sql);
  }

  /** The one that runs it. Its admission has found whether its text is one statement. */
  Job of(Operation op, StatementRequest request) {
    return admitted(request, op.isTransaction());
  }

  /** The engine that an admitted request's entry opens with. */
  public @Nullable String engineOf(StatementRequest request, Plan plan) {
    return admitted(request, plan.action() == Action.TRANSACTION).engine(plan);
  }

  private Job admitted(StatementRequest request, boolean isTransaction) {
    return ofTask(request)
        .orElseGet(() -> isTransaction ? transaction : call.takes(request) ? call : sql);
  }

  private Optional<Job> ofTask(StatementRequest request) {
    return Optional.ofNullable(request.task()).map(task -> byTask.get(task.getClass()));
  }
}
