package io.junction.service.write;

import static java.util.Objects.requireNonNull;

import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.ledger.access.Subject;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.protocol.Plan;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One kind of write: what the gate is asked about it, and what the execute step runs. */
interface Job {
  /** A statement, under the id of its operation. */
  record Request(UUID id, Subject subject, StatementRequest statement) {
    <T extends Task> T task(Class<T> type) {
      return type.cast(requireNonNull(statement.task()));
    }
  }

  /**
   * One attempt.
   *
   * @param wanted asked twice a second on the calling thread; false stops the work
   * @param local whether it runs inside its workflow's task, where only short work belongs. If it
   *     needs the engine, the answer is {@link EngineReport.NeedsEngine}
   */
  record Run(Request request, Operation op, Claim claim, BooleanSupplier wanted, boolean local) {}

  Admissions.Result admit(Request request);

  /** What its entry shows when it opens. An attempt that runs elsewhere corrects that. */
  default @Nullable String engine(Plan plan) {
    return Statement.WORKER_ENGINE;
  }

  /** Grants, views and names may have changed while the write waited, so the gate decides again. */
  EngineReport run(Run run);
}
