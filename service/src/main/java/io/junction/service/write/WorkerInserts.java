package io.junction.service.write;

import io.junction.commit.append.TableWriter;
import io.junction.engine.LiteralInserts;
import io.junction.engine.Scope;
import io.junction.protocol.EngineReport;
import io.junction.service.gate.RequestRules;
import jakarta.inject.Inject;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;

/** Runs an INSERT of literal rows without the engine, if the result is sure to be the same. */
final class WorkerInserts {
  private final LiteralInserts inserts;
  private final WorkerWrites writes;

  @Inject
  WorkerInserts(LiteralInserts inserts, WorkerWrites writes) {
    this.inserts = inserts;
    this.writes = writes;
  }

  /** Empty if the statement needs the engine. The attempt is then still unused. */
  Optional<EngineReport> run(Job.Run run, Scope scope) {
    if (!scope.facts().literalRows()
        || !scope.subject().workspace().writesInWorker()
        // The worker evaluates under the default settings.
        || !scope.context().evaluatesAsUsual()
        // The rows of an entry that does not share its turn would replace the table's.
        || !run.op().sharesTurn()) {
      return Optional.empty();
    }
    // A local attempt has no heartbeat to wait with. It comes back as an ordinary one.
    if (!inserts.isReady() && (run.local() || !inserts.awaitReady(run.wanted()))) {
      return Optional.empty();
    }
    TableMetadata table = writes.target(run, scope);
    if (!TableWriter.supports(table)) {
      return Optional.empty();
    }
    return inserts.withRows(
        RequestRules.textOf(run.request().statement()),
        scope.parameters(),
        scope.subject().principal(),
        table,
        rows ->
            WorkerWrites.takes(table, rows)
                ? Optional.of(writes.insert(run, scope, table, rows))
                : Optional.empty());
  }
}
