package io.junction.worker.api;

import static io.junction.worker.api.Route.Group.TABLES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.junction.contract.JunctionException;
import io.junction.contract.RowPage;
import io.junction.contract.RowsRequest;
import io.junction.contract.TableDescriptor;
import io.junction.contract.Tenancy.TableChange;
import io.junction.service.dataset.Descriptors;
import io.junction.service.dataset.TableRows;
import io.junction.service.read.Reads;
import io.junction.worker.Health;
import jakarta.inject.Inject;
import java.net.URLEncoder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** The routes that treat a table as a dataset, without SQL. */
final class TableRoutes {
  private final Descriptors descriptors;
  private final TableRows rows;
  private final Reads reads;
  private final Health health;

  @Inject
  TableRoutes(Descriptors descriptors, TableRows rows, Reads reads, Health health) {
    this.descriptors = descriptors;
    this.rows = rows;
    this.reads = reads;
    this.health = health;
  }

  List<Route.Endpoint> endpoints() {
    return List.of(
        new Route(
                TABLES,
                "describeTable",
                "GET /v1/tables/{name}",
                "A table's schema, labels and provenance")
            .paged()
            .callsServices()
            .handler(TableDescriptor.class, this::describe),
        new Route(
                TABLES,
                "changeTable",
                "PATCH /v1/tables/{name}",
                "Change a table's labels and settings")
            .body(TableChange.class)
            .handler(
                TableChange.class,
                r -> descriptors.change(r.rights(), r.name(), r.body(TableChange.class))),
        new Route(
                TABLES, "readRows", "GET /v1/tables/{name}/rows", "A table's rows at one snapshot")
            .query("order", String.class, "Columns between commas; `-` descends")
            .query("transaction", String.class, "The open transaction to read in, by id or name")
            .query("snapshot", String.class, "The current one by default")
            .query("offset", Long.class, "Rows to skip")
            .query("limit", Long.class, "1000 for a page by default, and all for a stream")
            .query("format", String.class, "`json` for a page, or `jsonl` for a stream")
            .callsServices()
            .rawHandler(RowPage.class, this::read));
  }

  private TableDescriptor describe(ApiRequest request) {
    return descriptors.describe(
        request.rights(), request.name(), request.before(), request.limit(), request::pageBefore);
  }

  private CompletableFuture<Void> read(ApiRequest request) {
    request.requireValues();
    String format = requireNonNullElse(request.query("format"), "json");
    if (!format.equals("json") && !format.equals("jsonl")) {
      throw JunctionException.invalid("\"format\" is json for a page, or jsonl for a stream.");
    }
    boolean streamed = format.equals("jsonl");
    long maxRows = Integer.MAX_VALUE;
    RowsRequest wanted =
        new RowsRequest(
            request.list("order"),
            request.snapshotId("snapshot"),
            request.number("offset", 0, 0, maxRows),
            request.optionalNumber("limit", 1, streamed ? maxRows : TableRows.MAX_PAGE_ROWS),
            request.query("transaction"));
    TableRows.Pinned pinned = rows.pin(request.rights(), request.name(), wanted);
    Function<Executor, CompletableFuture<Void>> send =
        executor ->
            streamed
                ? new RowStream(request.http(), executor).sendTable(pinned)
                : CompletableFuture.runAsync(
                    () -> request.respond(pinned.page(next -> link(request, next))), executor);
    return health.accept(() -> reads.withSlot(request.member().subject(), send));
  }

  private static String link(ApiRequest request, RowsRequest next) {
    String order = URLEncoder.encode(String.join(",", next.order()), UTF_8);
    return "%s?snapshot=%s&offset=%s&limit=%s"
            .formatted(request.http().path(), next.snapshotId(), next.offset(), next.limit())
        + (next.order().isEmpty() ? "" : "&order=" + order)
        + (next.transaction() == null ? "" : "&transaction=" + next.transaction());
  }
}
