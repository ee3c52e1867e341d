package io.junction.worker.api;

import static io.junction.worker.api.Route.Group.STATEMENTS;
import static java.util.Objects.requireNonNullElse;

import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.contract.StatementPage;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.operation.History;
import io.junction.service.access.WorkspaceService;
import io.junction.service.gate.Resolver;
import io.junction.service.gate.Resolvers;
import io.junction.service.read.QueryHistory;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Lists the ledger's entries, or the queries. */
final class HistoryRoute {
  private final History history;
  private final QueryHistory queries;
  private final WorkspaceService workspaces;
  private final Resolvers resolvers;

  @Inject
  HistoryRoute(
      History history, QueryHistory queries, WorkspaceService workspaces, Resolvers resolvers) {
    this.history = history;
    this.queries = queries;
    this.workspaces = workspaces;
    this.resolvers = resolvers;
  }

  Route.Endpoint endpoint() {
    return new Route(
            STATEMENTS,
            "listStatements",
            "GET /v1/statements",
            "Ledger entries or queries, newest first")
        .query("table", String.class, "Only this table's")
        .query("principal", String.class, "Only this principal's")
        .query("outcome", Outcome.class, "Only with this outcome")
        .query("key", String.class, "Only with this idempotency key")
        .query("snapshot_id", String.class, "Only the write that made this snapshot")
        .query("workspace", String.class, "For the admin, who has none")
        .paged()
        .query("kind", String.class, "`write`, the default, or `query`")
        .query("state", State.class, "Only the queries in this state")
        .handler(StatementPage.class, this::list);
  }

  private StatementPage list(ApiRequest request) {
    int limit = request.limit();
    List<History.Numbered> found =
        switch (requireNonNullElse(request.query("kind"), "write")) {
          case "write" -> writes(request, limit + 1);
          case "query" -> queries(request, limit + 1);
          default -> throw JunctionException.invalid("\"kind\" is write or query.");
        };
    return new StatementPage(
        found.stream().limit(limit).map(History.Numbered::statement).toList(),
        request.nextPage(found, History.Numbered::seq));
  }

  private List<History.Numbered> queries(ApiRequest request, int limit) {
    for (String name : List.of("table", "outcome", "key", "snapshot_id")) {
      if (request.query(name) != null) {
        throw JunctionException.invalid(
            "\"" + name + "\" is for writes. Queries take \"principal\" and \"state\".");
      }
    }
    return queries.list(
        request.caller(),
        workspace(request),
        request.filter("principal"),
        request.choice("state", State.class),
        request.before(),
        limit);
  }

  private List<History.Numbered> writes(ApiRequest request, int limit) {
    if (request.query("state") != null) {
      throw JunctionException.invalid("\"state\" is for kind=query. Writes take \"outcome\".");
    }
    Workspace workspace = workspace(request);
    String table = request.filter("table");
    UUID datasetId = null;
    if (table != null && workspace != null) {
      Resolver resolver = resolvers.of(workspace);
      Resolver.Path path = resolver.table(Resolver.parse(table));
      table = path.fullName();
      datasetId = resolver.dataset(path).map(Dataset::id).orElse(null);
    }
    History.Filter filter =
        new History.Filter(
            workspace == null ? null : workspace.id(),
            table,
            datasetId,
            request.filter("principal"),
            request.choice("outcome", Outcome.class),
            request.filter("key"),
            request.snapshotId("snapshot_id"));
    return history.list(request.caller(), filter, request.before(), limit);
  }

  private @Nullable Workspace workspace(ApiRequest request) {
    String named = request.filter("workspace");
    if (named != null) {
      return workspaces.visible(request.caller(), named);
    }
    return request.caller() instanceof Caller.Member member ? member.subject().workspace() : null;
  }
}
