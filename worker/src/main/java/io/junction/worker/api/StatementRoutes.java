package io.junction.worker.api;

import io.junction.contract.OperationRequests;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.StatementPage;
import io.junction.contract.StatementRequest;
import io.junction.ledger.Store;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.operation.History;
import io.junction.service.gate.Resolver;
import io.junction.service.gate.Resolvers;
import io.junction.service.outside.OutsideOperations;
import io.junction.service.read.Results;
import io.junction.worker.Health;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** The routes for statements, and for other engines' operations. */
final class StatementRoutes {
  private final Store store;
  private final Health health;
  private final Results results;
  private final Statements statements;
  private final OutsideOperations operations;

  StatementRoutes(Api.Services services) {
    store = services.lake().store();
    health = services.health();
    results = new Results(store.queries());
    statements = new Statements(services, results);
    operations = new OutsideOperations(services.lake(), services.runs());
  }

  void register(Routes routes) {
    Routes calling = routes.callingServices();
    calling.postAsync("/v1/statements", this::submit);
    routes.get("/v1/statements", this::list);
    routes.getAsync(
        "/v1/statements/{id}", call -> statements.get(call.caller(), call.id(), call.patience(0)));
    routes.get(
        "/v1/statements/{id}/pages/{page}",
        call ->
            results.page(
                call.rights(), call.id(), (int) call.number("page", 0, 0, Integer.MAX_VALUE)));
    routes.postAsync(
        "/v1/statements/{id}/cancel",
        call -> statements.cancel(call.caller(), call.id(), call.patience(5)));
    calling.postAsync(
        "/v1/statements/{id}/undo", call -> submit(call, StatementRequest.undo(call.id())));
    calling.postAsync(
        "/v1/tables/{name}/undrop",
        call -> submit(call, StatementRequest.undrop(call.http().pathParam("name"))));
    calling.post(
        "/v1/operations",
        call ->
            operations.open(
                call.rights(), call.http().userAgent(), call.body(OperationRequests.Open.class)));
    routes.post("/v1/operations/{id}/renew", call -> operations.renew(call.subject(), call.id()));
    calling.post("/v1/operations/{id}/close", this::close);
  }

  private CompletableFuture<Statement> submit(ApiRequest call) {
    Rights rights = call.rights();
    Submission body = call.body(Submission.class);
    return submit(call, rights, body.request(), body.patience());
  }

  private CompletableFuture<Statement> submit(ApiRequest call, StatementRequest task) {
    Rights rights = call.rights();
    TaskOptions body = call.body(TaskOptions.class);
    return submit(call, rights, body.applyTo(task), body.patience());
  }

  private CompletableFuture<Statement> submit(
      ApiRequest call, Rights rights, StatementRequest request, Duration wait) {
    String key = call.http().header("Idempotency-Key");
    return health.accept(() -> statements.submit(rights, key, request, call.waiting(wait)));
  }

  private Statement close(ApiRequest call) {
    OperationRequests.Close body = call.body(OperationRequests.Close.class);
    return call.viewer() == null
        ? operations.closeAsAdmin(call.id(), body)
        : operations.close(call.subject(), call.id(), body);
  }

  private StatementPage list(ApiRequest call) {
    ApiRequest.Paging paging = call.paging();
    List<History.Numbered> found =
        store.history().list(call.caller(), filter(call), paging.before(), paging.limit() + 1);
    return new StatementPage(
        found.stream().limit(paging.limit()).map(History.Numbered::statement).toList(),
        found.size() > paging.limit()
            ? call.continuedBefore(found.get(paging.limit() - 1).seq())
            : null);
  }

  private History.Filter filter(ApiRequest call) {
    String named = call.query("workspace");
    Workspace workspace =
        named != null
            ? call.workspace(named)
            : call.viewer() == null ? null : call.subject().workspace();
    String table = call.query("table");
    UUID datasetId = null;
    if (table != null && workspace != null) {
      Resolver resolver = new Resolvers(store.schemas(), store.datasets()).of(workspace);
      Resolver.Path place = resolver.table(Resolver.parse(table));
      table = place.fullName();
      datasetId = resolver.dataset(place).map(Dataset::id).orElse(null);
    }

    return new History.Filter(
        workspace == null ? null : workspace.id(),
        table,
        datasetId,
        call.query("principal"),
        call.choice("outcome", Outcome.class),
        call.query("key"),
        call.snapshotId("snapshot_id"));
  }
}
