package io.junction.worker.api;

import static io.junction.worker.api.Route.Group.STATEMENTS;
import static io.junction.worker.api.Route.Group.WRITES;
import static java.util.Objects.requireNonNullElse;

import io.junction.contract.Statement;
import io.junction.contract.StatementPage;
import io.junction.contract.StatementRequest;
import io.junction.ledger.access.Caller;
import io.junction.service.statement.StatementService;
import io.junction.service.statement.TransactionService;
import io.junction.service.statement.Wait;
import io.junction.worker.Health;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The routes for open transactions. */
final class TransactionRoutes {
  /** The body of {@code POST /v1/transactions}. */
  record Begin(@Nullable String name, @Nullable Integer timeoutSeconds) {}

  private final StatementService statements;
  private final TransactionService transactions;
  private final Health health;

  @Inject
  TransactionRoutes(StatementService statements, TransactionService transactions, Health health) {
    this.statements = statements;
    this.transactions = transactions;
    this.health = health;
  }

  List<Route.Endpoint> endpoints() {
    return List.of(
        new Route(WRITES, "begin", "POST /v1/transactions", "Open a transaction")
            .body(Begin.class)
            .asyncHandler(Statement.class, this::begin),
        new Route(
                STATEMENTS,
                "listTransactions",
                "GET /v1/transactions",
                "The open transactions, newest first")
            .handler(
                StatementPage.class, r -> new StatementPage(transactions.open(r.caller()), null)),
        new Route(
                STATEMENTS,
                "commit",
                "POST /v1/transactions/{name}/commit",
                "Commit a transaction, by id or name")
            .waits()
            .asyncHandler(
                Statement.class,
                r ->
                    transactions.commit(
                        r.caller(), r.name(), r.requestedWait(Wait.DEFAULT_SECONDS))),
        new Route(
                STATEMENTS,
                "rollback",
                "POST /v1/transactions/{name}/rollback",
                "Roll a transaction back, by id or name")
            .waits()
            .asyncHandler(
                Statement.class,
                r ->
                    transactions.rollback(
                        r.caller(), r.name(), r.requestedWait(Wait.DEFAULT_SECONDS))));
  }

  private CompletableFuture<Statement> begin(ApiRequest request) {
    Caller.Member caller = request.member();
    Begin body = request.body(Begin.class);
    int timeout =
        requireNonNullElse(body.timeoutSeconds(), StatementRequest.DEFAULT_TIMEOUT_SECONDS);
    StatementRequest begin =
        StatementRequest.begin(body.name()).withTimeout(Duration.ofSeconds(timeout));
    return health.accept(
        () ->
            statements.submit(
                caller,
                request.idempotencyKey(),
                begin,
                StatementService.Attachment.NONE,
                Wait.ofSeconds(0, request.executor())));
  }
}
