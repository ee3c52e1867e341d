package io.junction.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.junction.contract.JunctionException;
import io.junction.contract.RowsRequest;
import io.junction.contract.TableDescriptor;
import io.junction.contract.Tenancy;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.dataset.Labels;
import io.junction.ledger.index.Dataset;
import io.junction.service.dataset.Descriptors;
import io.junction.service.dataset.TableRows;
import io.junction.service.dataset.Tables;
import io.junction.service.read.Reads;
import io.junction.worker.Health;
import java.net.URLEncoder;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The routes that treat a table as a dataset, without SQL. */
final class TableRoutes {
  private final Health health;
  private final Reads reads;
  private final Tables tables;
  private final Labels labels;
  private final Descriptors descriptors;
  private final TableRows rows;
  private final LoadRoute loads;

  TableRoutes(Api.Services services) {
    health = services.health();
    reads = services.reads();
    tables = services.engine().tables();
    labels = services.lake().store().labels();
    descriptors = services.engine().descriptors();
    rows = services.engine().rows();
    loads = new LoadRoute(services);
  }

  void register(Routes routes) {
    routes.callingServices().get("/v1/tables/{name}", this::describe);
    routes.patch("/v1/tables/{name}", this::changeTable);
    routes.callingServices().getAsync("/v1/tables/{name}/rows", this::read);
    routes.callingServices().postAsync("/v1/tables/{name}/rows", loads::load);
  }

  private TableDescriptor describe(ApiRequest call) {
    ApiRequest.Paging paging = call.paging();
    return descriptors.describe(
        call.rights(),
        call.http().pathParam("name"),
        paging.before(),
        paging.limit(),
        call::continuedBefore);
  }

  private Tenancy.TableChange changeTable(ApiRequest call) {
    Rights rights = call.rights();
    Tenancy.TableChange change = call.body(Tenancy.TableChange.class);
    if (Stream.of(change.readOnly(), change.tags(), change.classification(), change.origin())
        .allMatch(Objects::isNull)) {
      throw JunctionException.invalid(
          "Give \"read_only\", \"tags\", \"classification\" or \"origin\".");
    }
    Dataset table =
        tables.checked(
            rights,
            call.http().pathParam("name"),
            dataset -> {
              if (change.readOnly() != null) {
                rights.requireOwner(dataset);
              } else if (!rights.owns(dataset)) {
                // An owner may label a table that is read-only.
                rights.require(Privilege.TABLE_ALTER, dataset);
              }
            });
    labels.change(table, change);
    Labels.Current now = labels.of(table);
    return new Tenancy.TableChange(now.readOnly(), now.tags(), now.classification(), now.origin());
  }

  private CompletableFuture<Object> read(ApiRequest call) {
    call.requireValues();
    String format = requireNonNullElse(call.query("format"), "json");
    if (!format.equals("json") && !format.equals("jsonl")) {
      throw JunctionException.invalid("\"format\" is json for a page, or jsonl for a stream.");
    }
    boolean streamed = format.equals("jsonl");
    long mostRows = Integer.MAX_VALUE;
    RowsRequest request =
        new RowsRequest(
            call.list("order"),
            call.snapshotId("snapshot"),
            call.number("offset", 0, 0, mostRows),
            call.optionalNumber("limit", 1, streamed ? mostRows : TableRows.MAX_PAGE_ROWS));
    TableRows.Pinned pinned = rows.pin(call.rights(), call.http().pathParam("name"), request);
    return health.accept(
        () ->
            reads.withSlot(
                call.subject(),
                threads ->
                    streamed
                        ? new RowStream(call.http(), pinned, threads).send()
                        : CompletableFuture.supplyAsync(
                            () -> pinned.page(next -> link(call, next)), threads)));
  }

  private static String link(ApiRequest call, RowsRequest next) {
    return call.http().path()
        + "?snapshot="
        + next.snapshotId()
        + "&offset="
        + next.offset()
        + "&limit="
        + next.limit()
        + (next.order().isEmpty()
            ? ""
            : "&order=" + URLEncoder.encode(String.join(",", next.order()), UTF_8));
  }
}
