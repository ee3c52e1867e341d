package io.junction.service.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.junction.contract.ErrorCode;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Waiting;
import io.junction.engine.QueryEngine;
import io.junction.engine.Scope;
import io.junction.ledger.access.Caller;
import io.junction.ledger.dataset.Lineage;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Transactions;
import io.junction.protocol.EngineReport;
import io.junction.service.gate.ContextCommands;
import io.junction.service.gate.Gate;
import io.junction.service.read.Reads;
import io.junction.service.read.Results;
import io.junction.sql.facts.SessionCommand;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;

/** Runs a query that is a statement of a script. Its rows are kept as those of any query. */
public final class ScriptQueries {
  private final Attempts attempts;
  private final Reads reads;
  private final Results results;
  private final Ledger ledger;
  private final Lineage lineage;
  private final Transactions transactions;
  private final Gate gate;
  private final QueryEngine engine;

  @Inject
  ScriptQueries(
      Attempts attempts,
      Reads reads,
      Results results,
      Ledger ledger,
      Lineage lineage,
      Transactions transactions,
      QueryEngine engine,
      Gate gate) {
    this.gate = gate;
    this.engine = engine;
    this.lineage = lineage;
    this.transactions = transactions;
    this.attempts = attempts;
    this.reads = reads;
    this.results = results;
    this.ledger = ledger;
  }

  EngineReport run(Job.Run run, Scope scope) {
    if (attempts
        .bindLocal(run.claim(), scope.subject(), List.of(), null, engine.name())
        .isEmpty()) {
      return Verdicts.revoked();
    }
    lineage.record(run.claim(), scope.sources());
    StatementRequest request = run.request().statement();
    // It may be a check, and the writes would land though a row past max_rows fails it.
    boolean readsAll = request.maxRows() != null && transactions.scriptWrites(run.op().id());
    return reads
        .runNow(
            queryId(run.op().id(), run.claim().attempt()), scope, request, readsAll, run.wanted())
        .<EngineReport>map(
            error ->
                error.code() == ErrorCode.ENGINE_UNAVAILABLE
                        || error.code() == ErrorCode.UNAVAILABLE
                    ? new EngineReport.Interrupted(
                        Waiting.of(Waiting.Reason.ENGINE, error.message()))
                    : new EngineReport.Rejected(error))
        .orElse(new EngineReport.Succeeded(0));
  }

  /** A command has had its effect when its entry opened. Two kinds are left with a query. */
  EngineReport run(Job.Run run, SessionCommand command) {
    Job.Request request = run.request();
    StatementRequest statement = request.statement();
    String query;
    if (command instanceof SessionCommand.CreateTemporaryView view) {
      query = ContextCommands.checkOf(view);
    } else if (command instanceof SessionCommand.ShowSettings) {
      // No key or checked value holds a quote.
      query =
          ContextCommands.shownBy(command).stream()
              .map(
                  each -> "('%s', '%s')".formatted(each.key(), statement.contextOrNone().get(each)))
              .collect(joining(", ", "SELECT * FROM VALUES ", " AS settings(key, value)"));
    } else {
      return attempts.bindLocal(run.claim(), request.subject()).isEmpty()
          ? Verdicts.revoked()
          : new EngineReport.Succeeded(0);
    }
    return run(run, gate.admit(request.subject(), request.id(), statement.withSql(query)));
  }

  /** Adds the rows of a script that ends in a query, or of such a query, while they are kept. */
  public Statement withResult(Caller caller, Statement statement) {
    List<Statement.Part> parts = requireNonNullElse(statement.statements(), List.of());
    UUID last = parts.isEmpty() ? statement.id() : parts.get(parts.size() - 1).id();
    String verb = parts.isEmpty() ? statement.verb() : parts.get(parts.size() - 1).verb();
    if (statement.state() != State.SUCCEEDED
        || verb.equals(ContextCommands.CREATE_VIEW)
        || (parts.isEmpty() && statement.transaction() == null)) {
      return statement;
    }
    return results
        .find(caller, queryId(last, ledger.get(last).attempt()))
        .map(query -> statement.withResult(results.statement(caller, query).result()))
        .orElse(statement);
  }

  private static UUID queryId(UUID statementId, int attempt) {
    return UUID.nameUUIDFromBytes((statementId + "/" + attempt).getBytes(UTF_8));
  }
}
