package io.junction.worker.api;

import static io.junction.worker.api.Route.Group.TABLES;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.SchemaList;
import io.junction.contract.TableFilter;
import io.junction.contract.TablePage;
import io.junction.service.dataset.TableLists;
import jakarta.inject.Inject;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The routes that list what a caller may see of the catalog. */
final class ListingRoutes {
  private static final String TRANSACTION = "The open transaction to look in, by id or name";

  private final TableLists lists;

  @Inject
  ListingRoutes(TableLists lists) {
    this.lists = lists;
  }

  List<Route.Endpoint> endpoints() {
    return List.of(
        new Route(TABLES, "listSchemas", "GET /v1/schemas", "The schemas, by name")
            .query("transaction", String.class, TRANSACTION)
            .callsServices()
            .handler(SchemaList.class, r -> lists.schemas(r.rights(), r.query("transaction"))),
        new Route(TABLES, "listTables", "GET /v1/tables", "The tables and views, by name")
            .query("schema", String.class, "Only those in this `schema` or `catalog.schema`")
            .query(
                "search",
                String.class,
                "Only those whose name holds this, in any case; with a dot, whose full name does")
            .query("columns", Boolean.class, "Whether each comes with its columns")
            .query("transaction", String.class, TRANSACTION)
            .query("limit", Long.class, "Entries on a page, 1 to 500; 50 by default")
            .query("after", String.class, "Set by the path in `next`")
            .callsServices()
            .handler(TablePage.class, this::tables));
  }

  private TablePage tables(ApiRequest request) {
    TableFilter filter =
        new TableFilter(
            request.filter("schema"),
            request.filter("search"),
            request.query("transaction"),
            request.flag("columns"));
    return lists.tables(
        request.rights(),
        filter,
        request.query("after"),
        request.limit(),
        name -> pageAfter(request, name));
  }

  private static String pageAfter(ApiRequest request, String name) {
    Map<String, String> parameters = new TreeMap<>(request.parameters());
    parameters.put("after", name);
    return parameters.entrySet().stream()
        .map(each -> each.getKey() + "=" + URLEncoder.encode(each.getValue(), UTF_8))
        .collect(Collectors.joining("&", request.http().path() + "?", ""));
  }
}
