package io.junction.service.write;

import static java.util.Objects.requireNonNull;

import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Map;

/** Finds the job for a request. */
@Singleton
final class Jobs {
  private final Job sql;
  private final Map<Class<? extends Task>, Job> byTask;

  @Inject
  Jobs(SqlJob sql, LoadJob load, UndoJob undo, UndropJob undrop) {
    this.sql = sql;
    byTask = Map.of(Task.Load.class, load, Task.Undo.class, undo, Task.Undrop.class, undrop);
  }

  Job of(StatementRequest request) {
    return request.task() == null ? sql : requireNonNull(byTask.get(request.task().getClass()));
  }
}
