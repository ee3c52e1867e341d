package io.junction.service.erase;

import static java.util.Objects.requireNonNull;

import io.junction.contract.JunctionException;
import io.junction.contract.Parameters;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.contract.Text;
import io.junction.engine.QueryEngine;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Subject;
import io.junction.ledger.dataset.Uploads;
import io.junction.ledger.index.Dataset;
import io.junction.service.gate.Gate;
import io.junction.service.gate.RequestRules;
import io.junction.service.load.Loads;
import io.junction.service.statement.StatementService;
import io.junction.service.statement.Wait;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Starts erasures. An erasure cannot delete its own history, so its request has only a digest of
 * the condition. The condition is staged like the file of a load, and goes as the entry closes.
 */
public final class EraseRequests {
  private final StatementService statements;
  private final QueryEngine engine;
  private final Gate gate;
  private final EraseGate eraseGate;
  private final Uploads uploads;
  private final Loads loads;

  @Inject
  EraseRequests(
      StatementService statements,
      QueryEngine engine,
      Gate gate,
      EraseGate eraseGate,
      Uploads uploads,
      Loads loads) {
    this.statements = statements;
    this.engine = engine;
    this.gate = gate;
    this.eraseGate = eraseGate;
    this.uploads = uploads;
    this.loads = loads;
  }

  /**
   * A preview ignores the key, as a dry run does.
   *
   * @param options sets the request's timeout and row cap
   */
  public CompletableFuture<Statement> submit(
      Caller.Member caller,
      @Nullable String key,
      String table,
      String where,
      Parameters parameters,
      boolean apply,
      UnaryOperator<StatementRequest> options,
      Wait wait) {
    Condition condition = new Condition(where, parameters);
    String name = Text.storable(table);
    StatementRequest request =
        options.apply(
            StatementRequest.of((apply ? "ERASE FROM " : "PREVIEW ERASE FROM ") + name)
                .withTask(new Task.Erase(name, condition.sha256(), apply)));
    StatementService.Attachment staged =
        new StatementService.Attachment(
            (id, plan) -> {
              Dataset live = eraseGate.live(requireNonNull(plan.datasetId()));
              stage(caller.subject(), id, live, condition);
              return List.of();
            },
            loads::discard);
    return statements.submit(caller, apply ? key : null, request, staged, wait);
  }

  private void stage(Subject subject, UUID id, Dataset table, Condition condition) {
    if (!Text.storable(condition.where()).equals(condition.where())) {
      throw JunctionException.invalid(
          "\"where\" holds a NUL character or half a surrogate pair. Pass such a value as a parameter.");
    }
    StatementRequest delete = condition.delete(table);
    RequestRules.check(null, delete);
    condition.check(engine::parse);
    try {
      var unused = gate.admit(subject, id, delete);
    } catch (JunctionException e) {
      // Its position is in the DELETE, which the caller has not seen.
      throw e.at(null);
    }
    uploads.begin(id, table.id());
    uploads.addChunk(id, 0, condition.toBytes());
  }
}
