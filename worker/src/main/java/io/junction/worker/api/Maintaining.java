package io.junction.worker.api;

import io.junction.contract.JunctionException;
import io.junction.contract.MaintenanceTask;
import io.junction.contract.StatementRequest;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code POST /v1/tables/{name}/maintain}. It takes a transaction only to refuse it.
 */
record Maintaining(
    @Nullable List<String> tasks,
    @Nullable Boolean dryRun,
    @Nullable Integer waitSeconds,
    @Nullable Integer timeoutSeconds,
    @Nullable String transaction) {
  StatementRequest request(String table) {
    if (tasks != null && tasks.isEmpty()) {
      throw JunctionException.invalid(
          "\"tasks\" is empty. Leave it out to run compact, trim and clean.");
    }
    MaintenanceTask[] named =
        Stream.ofNullable(tasks)
            .flatMap(List::stream)
            .map(MaintenanceTask::named)
            .toArray(MaintenanceTask[]::new);
    return new TaskOptions(waitSeconds, timeoutSeconds, dryRun, null, transaction)
        .applyTo(StatementRequest.maintain(table, named));
  }
}
