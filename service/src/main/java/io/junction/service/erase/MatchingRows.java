package io.junction.service.erase;

import static java.util.Objects.requireNonNull;

import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.engine.Scope;
import io.junction.ledger.erase.Erasures;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.History;
import io.junction.ledger.query.Queries;
import io.junction.protocol.WriteRequest;
import io.junction.service.gate.Gate;
import io.junction.service.read.Reads;
import io.junction.service.statement.WorkflowStarter;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** Counts and deletes the rows that an erasure's condition matches, as its caller. */
final class MatchingRows {
  private final EraseGate eraseGate;
  private final Gate gate;
  private final WorkflowStarter starter;
  private final History history;
  private final Reads reads;
  private final Queries queries;

  @Inject
  MatchingRows(
      EraseGate eraseGate,
      Gate gate,
      WorkflowStarter starter,
      History history,
      Reads reads,
      Queries queries) {
    this.eraseGate = eraseGate;
    this.gate = gate;
    this.starter = starter;
    this.history = history;
    this.reads = reads;
    this.queries = queries;
  }

  /** An ordinary write, whose text and history go with the table's others at the end. */
  void delete(EraseRun run) {
    UUID id = Erasures.deleteId(run.op.id(), run.round);
    run.tally.deletes.add(id);
    run.save();
    if (history.findBrief(id).isEmpty()) {
      Admitted delete = admit(run, id, run.condition::delete);
      var unused =
          starter.start(
              new WriteRequest(
                  id,
                  run.subject.actor(),
                  null,
                  delete.request().withMaxAffectedRows(run.op.rowCap()),
                  Statement.API_WRITER,
                  requireNonNull(delete.scope().plan())));
    }
    run.awaitNone(
        () ->
            history.findBrief(id).filter(Statement::ended).isPresent()
                ? Optional.empty()
                : Optional.of(id));
    Statement ended = history.brief(id);
    StatementError error = ended.error();
    if (error != null) {
      // Its id is used up, so an error that would pass must end the erasure all the same.
      throw new JunctionException(
          error.retryable() ? ErrorCode.CONFLICT : error.code(),
          "Its DELETE " + id + " failed: " + error.message());
    }
    AffectedRows rows = ended.affectedRows();
    run.tally.rows += rows == null ? 0 : rows.deleted();
  }

  long count(EraseRun run) {
    UUID id = UUID.randomUUID();
    Admitted count = admit(run, id, run.condition::count);
    try {
      // The query is stored under the request's text, which need not be what runs.
      StatementRequest label = count.request().withSql("-- Counts rows for " + run.op.id());
      Optional<StatementError> error =
          reads.runNow(id, count.scope(), label, /* readsAll= */ true, run::wanted);
      run.requireWanted();
      if (error.isPresent()) {
        throw new JunctionException(error.get().code(), error.get().message());
      }
      return queries
          .page(id, 0)
          .map(page -> Json.read(page, long[][].class)[0][0])
          .orElseThrow(() -> new EraseRun.Paused("Its count was deleted before it was read."));
    } finally {
      queries.delete(id);
    }
  }

  private record Admitted(StatementRequest request, Scope scope) {}

  /** SQL knows the table only by its name, which may pass to another at any time. */
  private Admitted admit(EraseRun run, UUID id, Function<Dataset, StatementRequest> statement) {
    StatementRequest request =
        statement
            .apply(eraseGate.live(run.table.id()))
            .withTimeout(Duration.ofSeconds(Math.max(1, run.op.timeLeft().toSeconds())));
    Scope scope = gate.admit(run.subject, id, request);
    if (!scope.admitted().contains(run.table.id())) {
      throw new EraseRun.Paused("The table was renamed.");
    }
    return new Admitted(request, scope);
  }
}
