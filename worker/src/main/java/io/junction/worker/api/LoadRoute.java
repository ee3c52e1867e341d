package io.junction.worker.api;

import static io.junction.worker.api.Route.Group.WRITES;
import static java.util.Objects.requireNonNullElse;

import io.javalin.http.Context;
import io.junction.contract.FileOptions;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadMode;
import io.junction.contract.Origin;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.contract.Text;
import io.junction.http.RequestIo;
import io.junction.ledger.access.Caller;
import io.junction.ledger.dataset.Labels;
import io.junction.service.load.FirstRows;
import io.junction.service.load.LoadSql;
import io.junction.service.load.Loads;
import io.junction.service.load.ReceivedFile;
import io.junction.service.statement.LoadPreviews;
import io.junction.service.statement.StatementService;
import io.junction.service.statement.StatementService.Attachment;
import io.junction.service.statement.Wait;
import io.junction.worker.Health;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** {@code POST /v1/tables/{name}/rows}: a write whose rows are the request's body. */
final class LoadRoute {
  private final StatementService statements;
  private final Loads loads;
  private final LoadPreviews previews;
  private final Health health;

  @Inject
  LoadRoute(StatementService statements, Loads loads, LoadPreviews previews, Health health) {
    this.statements = statements;
    this.loads = loads;
    this.previews = previews;
    this.health = health;
  }

  Route.Endpoint endpoint() {
    return new Route(
            WRITES, "load", "POST /v1/tables/{name}/rows", "Load a CSV, JSON or Parquet file")
        .body(byte[].class)
        .query("mode", LoadMode.class, "`append` by default. `create` makes the table")
        .query("key", String.class, "An upsert's columns, between commas")
        .query("format", FileOptions.Format.class, "Told from the file by default")
        .query("encoding", String.class, "UTF-8 by default")
        .query("decimal", FileOptions.DecimalMark.class, "The decimal mark")
        .query("dates", FileOptions.DateOrder.class, "The order of day and month")
        .query("null", String.class, "A CSV cell that means NULL")
        .query("quote", FileOptions.Quote.class, "What may enclose a CSV cell")
        .query("escape", FileOptions.Escape.class, "What starts an escape in a CSV cell")
        .query("binary", FileOptions.Binary.class, "How bytes are spelled")
        .query("delimiter", FileOptions.Delimiter.class, "Told from the file by default")
        .query("header", Boolean.class, "Whether a CSV file has a row of names")
        .query("columns", String.class, "All names in order, or entries like `old=new`. `-` skips")
        .query("origin_id", String.class, "Kept in the provenance")
        .query("counterparty_id", String.class, "Kept in the provenance")
        .query("transfer_id", String.class, "Kept in the provenance")
        .query("agreement_id", String.class, "Kept in the provenance")
        .query("transaction", String.class, "The open transaction to load in, by id or name")
        .query("dry_run", Boolean.class, "Count the rows and show the first, and change nothing")
        .query("max_affected_rows", Long.class, "Fail if more rows would change")
        .waits()
        .query("timeout_seconds", Long.class, "3600 by default")
        .asyncHandler(Statement.class, this::load);
  }

  /** The limit before the query is read, which spares receiving a file that is too large. */
  static long maxBytes(Context http) {
    String query = "&" + http.queryString() + "&";
    return Stream.of(LoadMode.values())
        .filter(mode -> query.contains("&mode=" + mode.code() + "&"))
        .mapToLong(FileOptions::maxBytes)
        .min()
        .orElse(FileOptions.MAX_BYTES);
  }

  private CompletableFuture<Statement> load(ApiRequest request) {
    Caller.Member caller = request.member();
    request.requireValues();
    LoadMode mode = requireNonNullElse(request.choice("mode", LoadMode.class), LoadMode.APPEND);
    // The digest decides whether this is a replay, so the file comes before any look at the table.
    RequestIo.FileBody body =
        RequestIo.of(request.http()).file().orElseThrow(() -> FileOptions.tooLarge(mode));
    Task.Load load = task(request, mode, body.sha256());
    long timeout =
        request.number(
            "timeout_seconds", StatementRequest.DEFAULT_TIMEOUT_SECONDS, 1, Integer.MAX_VALUE);
    StatementRequest statement =
        StatementRequest.of(LoadSql.label(load))
            .withTask(load)
            .inTransaction(request.query("transaction"))
            .withTimeout(Duration.ofSeconds(timeout))
            .withDryRun(request.flag("dry_run"))
            .withMaxAffectedRows(request.optionalNumber("max_affected_rows", 0, Long.MAX_VALUE));
    Wait wait = request.requestedWait(Wait.DEFAULT_SECONDS);
    ReceivedFile file = new ReceivedFile(body.content(), body.bytes());
    if (mode == LoadMode.CREATE && statement.dryRun()) {
      return health.accept(
          () ->
              CompletableFuture.completedFuture(
                  previews.preview(caller.subject(), statement, load, file)));
    }
    FirstRows first = statement.dryRun() ? new FirstRows() : null;
    Attachment upload =
        new Attachment((id, plan) -> loads.stage(id, plan, load, file, first), loads::discard);
    CompletableFuture<Statement> accepted =
        health.accept(
            () -> statements.submit(caller, request.idempotencyKey(), statement, upload, wait));
    // The file has been read by now, which may have used up the caller's wait.
    Wait rest = request.requestedWait(Wait.DEFAULT_SECONDS);
    return accepted
        .thenCompose(
            known ->
                known.ended()
                    ? CompletableFuture.completedFuture(known)
                    : follow(caller, known, rest))
        .thenApply(answer -> first == null ? answer : answer.withResult(first.result()));
  }

  /** The write is accepted, so its caller gets the last known state in place of any failure. */
  private CompletableFuture<Statement> follow(Caller caller, Statement known, Wait wait) {
    return CompletableFuture.completedFuture(known.id())
        .thenCompose(id -> statements.get(caller, id, wait))
        .thenApply(later -> known.replayed() ? later.asReplay() : later)
        .exceptionally(failure -> known);
  }

  private static Task.Load task(ApiRequest request, LoadMode mode, String sha256) {
    List<String> key = request.list("key");
    if (!key.isEmpty() && mode != LoadMode.UPSERT) {
      throw JunctionException.invalid(
          "\"key\" names the columns of an upsert. Add mode=upsert, or leave it out.");
    }
    return new Task.Load(
        Text.storable(request.name()),
        mode,
        key,
        new FileOptions(
            request.choice("format", FileOptions.Format.class),
            request.query("encoding"),
            request.choice("decimal", FileOptions.DecimalMark.class),
            request.choice("dates", FileOptions.DateOrder.class),
            request.query("null"),
            request.choice("quote", FileOptions.Quote.class),
            request.choice("escape", FileOptions.Escape.class),
            request.choice("binary", FileOptions.Binary.class),
            request.choice("delimiter", FileOptions.Delimiter.class),
            request.query("header") == null ? null : Boolean.valueOf(request.flag("header")),
            request.query("columns")),
        sha256,
        Labels.check(
            new Origin(
                request.query("origin_id"),
                request.query("counterparty_id"),
                request.query("transfer_id"),
                request.query("agreement_id"))));
  }
}
