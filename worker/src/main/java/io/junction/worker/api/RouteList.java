package io.junction.worker.api;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.Audit;
import io.junction.contract.FileOptions;
import io.junction.contract.LoadMode;
import io.junction.contract.OperationRequests;
import io.junction.contract.Outcome;
import io.junction.contract.Overview;
import io.junction.contract.QueryResult;
import io.junction.contract.RowPage;
import io.junction.contract.Statement;
import io.junction.contract.StatementPage;
import io.junction.contract.TableDescriptor;
import io.junction.contract.Tenancy;
import io.junction.contract.Upkeep;
import io.junction.contract.Viewer;
import io.junction.worker.Health;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What each route takes and answers. Requests are held to it, and the OpenAPI document shows it.
 */
final class RouteList {
  /** A query parameter, which may be left out. */
  record Query(String name, Class<?> type, String meaning) {}

  /**
   * One route.
   *
   * @param call its method and path
   * @param body the record that it reads, {@code byte[]} for a file, or null
   */
  record Route(
      String id,
      String call,
      String summary,
      @Nullable Class<?> body,
      Class<?> answer,
      List<Query> queries) {
    String method() {
      return call.substring(0, call.indexOf(' '));
    }

    List<String> parameters() {
      return queries.stream().map(Query::name).toList();
    }

    /** The fields of its JSON body. */
    List<String> fields() {
      return body == null || !body.isRecord() ? List.of() : Bodies.fields(body);
    }

    String path() {
      return call.substring(call.indexOf(' ') + 1);
    }
  }

  private static final Query WAIT = number("wait_seconds", "How long to wait for the end, 0 to 60");
  private static final Query LIMIT = number("limit", "Entries on a page, 1 to 500; 50 by default");
  private static final Query BEFORE = number("before", "Set by the path in `next`");
  private static final Query WORKSPACE = text("workspace", "For the admin, who has none");
  private static final Query PRINCIPAL = text("principal", "Only this principal's");

  /** These take an idempotency key. */
  static final List<Route> WRITES =
      List.of(
          route(
              "submit",
              "POST /v1/statements",
              "Run a statement",
              Submission.class,
              Statement.class),
          route(
              "undo",
              "POST /v1/statements/{id}/undo",
              "Undo a write",
              TaskOptions.class,
              Statement.class),
          route(
              "undrop",
              "POST /v1/tables/{name}/undrop",
              "Restore a dropped table",
              TaskOptions.class,
              Statement.class),
          route(
              "load",
              "POST /v1/tables/{name}/rows",
              "Load a CSV or JSON file",
              byte[].class,
              Statement.class,
              new Query("mode", LoadMode.class, "`append` by default"),
              text("key", "An upsert's columns, between commas"),
              new Query("format", FileOptions.Format.class, "Told from the file by default"),
              text("encoding", "UTF-8 by default"),
              new Query("decimal", FileOptions.DecimalMark.class, "The decimal mark"),
              new Query("dates", FileOptions.DateOrder.class, "The order of day and month"),
              text("null", "A CSV cell that means NULL"),
              new Query("quote", FileOptions.Quote.class, "What may enclose a CSV cell"),
              new Query("escape", FileOptions.Escape.class, "What starts an escape in a CSV cell"),
              new Query("binary", FileOptions.Binary.class, "How bytes are spelled"),
              text("origin_id", "Kept in the provenance"),
              text("counterparty_id", "Kept in the provenance"),
              text("transfer_id", "Kept in the provenance"),
              text("agreement_id", "Kept in the provenance"),
              new Query("dry_run", Boolean.class, "Count the rows, and change nothing"),
              number("max_affected_rows", "Fail if more rows would change"),
              WAIT,
              number("timeout_seconds", "3600 by default")));

  static final List<Route> STATEMENTS =
      List.of(
          route(
              "listStatements",
              "GET /v1/statements",
              "Ledger entries, newest first",
              null,
              StatementPage.class,
              text("table", "Only this table's"),
              PRINCIPAL,
              new Query("outcome", Outcome.class, "Only with this outcome"),
              text("key", "Only with this idempotency key"),
              text("snapshot_id", "Only the write that made this snapshot"),
              WORKSPACE,
              LIMIT,
              BEFORE),
          route(
              "getStatement",
              "GET /v1/statements/{id}",
              "A statement",
              null,
              Statement.class,
              WAIT),
          route(
              "getPage",
              "GET /v1/statements/{id}/pages/{page}",
              "A page of a query's rows",
              null,
              QueryResult.class),
          route(
              "cancel",
              "POST /v1/statements/{id}/cancel",
              "Ask to cancel; a write may still commit",
              null,
              Statement.class,
              WAIT),
          route(
              "getOverview",
              "GET /v1/overview",
              "Outcomes, latency and open entries",
              null,
              Overview.class,
              number("window_seconds", "60 to 604800; 3600 by default")),
          route(
              "openOperation",
              "POST /v1/operations",
              "Claim a table for another engine",
              OperationRequests.Open.class,
              Statement.class),
          route(
              "renewOperation",
              "POST /v1/operations/{id}/renew",
              "Extend a claim",
              null,
              Statement.class),
          route(
              "closeOperation",
              "POST /v1/operations/{id}/close",
              "Close an entry",
              OperationRequests.Close.class,
              Statement.class));

  static final List<Route> TABLES =
      List.of(
          route(
              "describeTable",
              "GET /v1/tables/{name}",
              "A table's schema, labels and provenance",
              null,
              TableDescriptor.class,
              LIMIT,
              BEFORE),
          route(
              "changeTable",
              "PATCH /v1/tables/{name}",
              "Label a table, or make it read-only",
              Tenancy.TableChange.class,
              Tenancy.TableChange.class),
          route(
              "readRows",
              "GET /v1/tables/{name}/rows",
              "A table's rows at one snapshot",
              null,
              RowPage.class,
              text("order", "Columns between commas; `-` descends"),
              text("snapshot", "The current one by default"),
              number("offset", "Rows to skip"),
              number("limit", "1000 for a page by default, and all for a stream"),
              text("format", "`json` for a page, or `jsonl` for a stream")));

  static final List<Route> ACCESS =
      List.of(
          route("getViewer", "GET /v1/viewer", "Whom the token stands for", null, Viewer.class),
          route(
              "createWorkspace",
              "POST /v1/workspaces",
              "Create a workspace, as admin",
              Tenancy.Named.class,
              Tenancy.WorkspaceInfo.class),
          route(
              "getOwnWorkspace",
              "GET /v1/workspace",
              "The token's workspace",
              null,
              Tenancy.WorkspaceInfo.class),
          route(
              "getWorkspace",
              "GET /v1/workspaces/{name}",
              "A workspace",
              null,
              Tenancy.WorkspaceInfo.class),
          route(
              "changeWorkspace",
              "PATCH /v1/workspaces/{name}",
              "Change a workspace",
              Tenancy.WorkspaceChange.class,
              Tenancy.WorkspaceInfo.class),
          route(
              "createToken",
              "POST /v1/workspaces/{name}/tokens",
              "Create a token, which is shown once",
              Tenancy.NewToken.class,
              Tenancy.TokenInfo.class),
          route(
              "listTokens",
              "GET /v1/workspaces/{name}/tokens",
              "A workspace's tokens",
              null,
              Tenancy.TokenList.class),
          route(
              "revokeToken",
              "DELETE /v1/workspaces/{name}/tokens/{id}",
              "Revoke a token",
              null,
              Tenancy.TokenInfo.class),
          route(
              "createCatalog",
              "POST /v1/catalogs",
              "Create a catalog",
              Tenancy.Named.class,
              Tenancy.Named.class),
          route(
              "grant",
              "POST /v1/grants",
              "Grant a privilege or a role",
              Tenancy.Grant.class,
              Tenancy.Grant.class),
          route(
              "revoke",
              "DELETE /v1/grants",
              "Revoke a privilege or a role",
              Tenancy.Grant.class,
              Tenancy.Grant.class),
          route(
              "listGrants",
              "GET /v1/grants",
              "The grants that the caller may see",
              null,
              Tenancy.GrantList.class),
          route(
              "listAccessEvents",
              "GET /v1/access-events",
              "Access decisions, newest first",
              null,
              Tenancy.AccessEventPage.class,
              PRINCIPAL,
              new Query("allowed", Boolean.class, "Only those allowed, or denied"),
              WORKSPACE,
              LIMIT,
              BEFORE));

  /** These need the admin token. */
  static final List<Route> UPKEEP =
      List.of(
          route(
              "ratify",
              "POST /v1/ratify",
              "Settle the entries that nobody drives",
              Upkeep.RatifyRequest.class,
              Upkeep.RatifyReport.class),
          route(
              "reconcile",
              "POST /v1/reconcile",
              "Examine an expired claim",
              Upkeep.ReconcileRequest.class,
              Upkeep.Ruling.class),
          route(
              "census",
              "GET /v1/census",
              "Compare the index with the upstream catalog",
              null,
              Upkeep.CensusReport.class),
          route(
              "adopt",
              "POST /v1/adopt",
              "Give upstream tables names",
              Upkeep.AdoptRequest.class,
              Upkeep.RepairReport.class),
          route(
              "forget",
              "POST /v1/forget",
              "Remove phantoms from the index",
              Upkeep.ForgetRequest.class,
              Upkeep.RepairReport.class),
          route("getAuditor", "GET /v1/auditor", "The auditor's report", null, Audit.Report.class),
          route(
              "explain",
              "POST /v1/auditor/disagreements/{number}/explain",
              "Explain a disagreement",
              Audit.Explanation.class,
              Audit.Disagreement.class));

  /** These need no token. */
  static final List<Route> PROBES =
      List.of(
          route("health", "GET /health", "Whether the process runs", null, Health.Liveness.class),
          route(
              "ready",
              "GET /ready",
              "Whether its dependencies answer",
              null,
              Health.Readiness.class),
          route("metrics", "GET /metrics", "Prometheus metrics", null, String.class),
          route("openApi", "GET /openapi.json", "This document", null, JsonNode.class));

  private RouteList() {}

  /** The route with this method and path. */
  static Route find(String call) {
    return Stream.of(WRITES, STATEMENTS, TABLES, ACCESS, UPKEEP, PROBES)
        .flatMap(List::stream)
        .filter(route -> route.call().equals(call))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException(call + " is not in RouteList"));
  }

  private static Route route(
      String id,
      String call,
      String summary,
      @Nullable Class<?> body,
      Class<?> answer,
      Query... queries) {
    return new Route(id, call, summary, body, answer, List.of(queries));
  }

  private static Query text(String name, String meaning) {
    return new Query(name, String.class, meaning);
  }

  private static Query number(String name, String meaning) {
    return new Query(name, Long.class, meaning);
  }
}
