package io.junction.worker.api;

import static io.junction.worker.api.Route.Group.STATEMENTS;
import static io.junction.worker.api.Route.Group.WRITES;
import static java.util.Objects.requireNonNullElse;

import io.junction.contract.OperationRequests;
import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.ledger.access.Caller;
import io.junction.service.lease.Leases;
import io.junction.service.read.Results;
import io.junction.service.statement.StatementService;
import io.junction.service.statement.StatementService.Attachment;
import io.junction.service.statement.Wait;
import io.junction.worker.Health;
import jakarta.inject.Inject;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The routes for statements, and for other engines' operations. */
final class StatementRoutes {
  private final StatementService statements;
  private final Results results;
  private final Leases leases;
  private final Health health;

  @Inject
  StatementRoutes(StatementService statements, Results results, Leases leases, Health health) {
    this.statements = statements;
    this.results = results;
    this.leases = leases;
    this.health = health;
  }

  List<Route.Endpoint> endpoints() {
    return List.of(
        new Route(WRITES, "submit", "POST /v1/statements", "Run a statement")
            .body(Submission.class)
            .asyncHandler(Statement.class, this::submit),
        new Route(WRITES, "undo", "POST /v1/statements/{id}/undo", "Undo a write")
            .body(TaskOptions.class)
            .asyncHandler(Statement.class, r -> submitTask(r, StatementRequest.undo(r.id()))),
        new Route(WRITES, "undrop", "POST /v1/tables/{name}/undrop", "Restore a dropped table")
            .body(Undropping.class)
            .asyncHandler(Statement.class, this::undrop),
        new Route(
                WRITES,
                "restore",
                "POST /v1/tables/{name}/restore",
                "Put a table's rows back as they were")
            .body(Restoring.class)
            .asyncHandler(Statement.class, this::restore),
        new Route(
                WRITES,
                "maintain",
                "POST /v1/tables/{name}/maintain",
                "Compact, trim and clean a table now")
            .body(Maintaining.class)
            .asyncHandler(Statement.class, this::maintain),
        new Route(STATEMENTS, "getStatement", "GET /v1/statements/{id}", "A statement")
            .waits()
            .asyncHandler(
                Statement.class, r -> statements.get(r.caller(), r.id(), r.requestedWait(0))),
        new Route(
                STATEMENTS,
                "getPage",
                "GET /v1/statements/{id}/pages/{page}",
                "A page of a query's rows")
            .handler(QueryResult.class, this::page),
        new Route(
                STATEMENTS,
                "cancel",
                "POST /v1/statements/{id}/cancel",
                "Ask to cancel; a write may still commit")
            .waits()
            .asyncHandler(
                Statement.class, r -> statements.cancel(r.caller(), r.id(), r.requestedWait(5))),
        new Route(
                STATEMENTS,
                "openOperation",
                "POST /v1/operations",
                "Claim a table for another engine")
            .body(OperationRequests.Open.class)
            .callsServices()
            .handler(Statement.class, this::open),
        new Route(STATEMENTS, "renewOperation", "POST /v1/operations/{id}/renew", "Extend a claim")
            .handler(Statement.class, r -> leases.renew(r.member().subject(), r.id())),
        new Route(STATEMENTS, "closeOperation", "POST /v1/operations/{id}/close", "Close an entry")
            .body(OperationRequests.Close.class)
            .callsServices()
            .handler(Statement.class, this::close));
  }

  private CompletableFuture<Statement> submit(ApiRequest request) {
    Caller.Member caller = request.member();
    Submission body = request.body(Submission.class);
    return submit(request, caller, body.request(), body.waitSeconds());
  }

  private CompletableFuture<Statement> submit(
      ApiRequest request,
      Caller.Member caller,
      StatementRequest statement,
      @Nullable Integer waitSeconds) {
    Wait wait =
        Wait.ofSeconds(requireNonNullElse(waitSeconds, Wait.DEFAULT_SECONDS), request.executor());
    return health.accept(
        () ->
            statements.submit(caller, request.idempotencyKey(), statement, Attachment.NONE, wait));
  }

  private CompletableFuture<Statement> submitTask(ApiRequest request, StatementRequest task) {
    Caller.Member caller = request.member();
    TaskOptions body = request.body(TaskOptions.class);
    return submit(request, caller, body.applyTo(task), body.waitSeconds());
  }

  private CompletableFuture<Statement> undrop(ApiRequest request) {
    Caller.Member caller = request.member();
    Undropping body = request.body(Undropping.class);
    return submit(request, caller, body.request(request.name()), body.waitSeconds());
  }

  private CompletableFuture<Statement> restore(ApiRequest request) {
    Caller.Member caller = request.member();
    Restoring body = request.body(Restoring.class);
    return submit(
        request, caller, body.options().applyTo(body.request(request.name())), body.waitSeconds());
  }

  private CompletableFuture<Statement> maintain(ApiRequest request) {
    Caller.Member caller = request.member();
    Maintaining body = request.body(Maintaining.class);
    return submit(request, caller, body.request(request.name()), body.waitSeconds());
  }

  private QueryResult page(ApiRequest request) {
    return results.page(
        request.rights(), request.id(), (int) request.number("page", 0, 0, Integer.MAX_VALUE));
  }

  private Statement open(ApiRequest request) {
    return leases.open(
        request.rights(), request.http().userAgent(), request.body(OperationRequests.Open.class));
  }

  private Statement close(ApiRequest request) {
    OperationRequests.Close body = request.body(OperationRequests.Close.class);
    return request.caller() instanceof Caller.Admin
        ? leases.closeAsAdmin(request.id(), body)
        : leases.close(request.member().subject(), request.id(), body);
  }
}
