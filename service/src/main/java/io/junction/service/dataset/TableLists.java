package io.junction.service.dataset;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.junction.commit.SqlTypes;
import io.junction.contract.QueryResult;
import io.junction.contract.SchemaList;
import io.junction.contract.TableFilter;
import io.junction.contract.TablePage;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Workspace;
import io.junction.service.gate.Resolver;
import io.junction.service.gate.Resolvers;
import io.junction.service.gate.TransactionGate;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** The {@link Listings} as the HTTP API answers with them: by full name, and a page at a time. */
public final class TableLists {
  private final Listings listings;
  private final Resolvers resolvers;
  private final TransactionGate transactions;

  @Inject
  TableLists(Listings listings, Resolvers resolvers, TransactionGate transactions) {
    this.listings = listings;
    this.resolvers = resolvers;
    this.transactions = transactions;
  }

  public SchemaList schemas(Rights viewer, @Nullable String transaction) {
    Workspace workspace = viewer.subject().workspace();
    String home = workspace.defaultCatalog() + "." + workspace.defaultSchema();
    return new SchemaList(
        allSchemas(viewer, transactions.enter(viewer, transaction)).stream()
            .map(
                schema ->
                    new SchemaList.Entry(
                        schema.fullName(),
                        schema.catalog(),
                        schema.name(),
                        Names.same(schema.fullName(), home)))
            .toList());
  }

  /**
   * One page.
   *
   * @param after the full name behind which it starts, and which need not exist any more
   * @param link gives the path of the page after a name
   */
  public TablePage tables(
      Rights viewer,
      TableFilter filter,
      @Nullable String after,
      int limit,
      UnaryOperator<String> link) {
    Isolation view = transactions.enter(viewer, filter.transaction());
    String start = Names.key(requireNonNullElse(after, ""));
    String part = Names.key(requireNonNullElse(filter.search(), ""));
    List<Dataset> found = new ArrayList<>();
    for (SchemaEntry schema : schemasOf(viewer, view, filter.schema())) {
      String prefix = prefixOf(schema);
      if (found.size() <= limit && (start.compareTo(prefix) < 0 || start.startsWith(prefix))) {
        listings.datasets(viewer, view, schema).stream()
            .filter(table -> keyOf(table).compareTo(start) > 0 && matches(table, part))
            .sorted(comparing(TableLists::keyOf))
            .forEachOrdered(found::add);
      }
    }
    return new TablePage(
        found.stream()
            .limit(limit)
            .map(table -> entry(table, filter.columns() ? columns(viewer, view, table) : null))
            .toList(),
        found.size() > limit ? link.apply(found.get(limit - 1).fullName()) : null);
  }

  private List<SchemaEntry> schemasOf(Rights viewer, Isolation view, @Nullable String name) {
    if (name == null) {
      return allSchemas(viewer, view);
    }
    Resolver resolver = resolvers.of(viewer.subject().workspace(), transactions.indexOf(view));
    return List.of(resolver.visibleSchema(viewer, Resolver.parse(name)));
  }

  private List<SchemaEntry> allSchemas(Rights viewer, Isolation view) {
    return listings.catalogs(viewer).stream()
        .flatMap(catalog -> listings.schemas(viewer, view, catalog).stream())
        .sorted(comparing(TableLists::prefixOf))
        .toList();
  }

  /** No name holds a dot, so schemas in the order of this have their tables in order too. */
  private static String prefixOf(SchemaEntry schema) {
    return Names.key(schema.fullName()) + ".";
  }

  /** A few letters of "main.default" would otherwise find every table. */
  private static boolean matches(Dataset table, String part) {
    return Names.key(part.contains(".") ? table.fullName() : table.name()).contains(part);
  }

  private static String keyOf(Dataset table) {
    return Names.key(table.fullName());
  }

  private @Nullable List<QueryResult.Column> columns(Rights viewer, Isolation view, Dataset table) {
    Schema schema = listings.columns(viewer, view, table).orElse(null);
    return schema == null
        ? null
        : schema.columns().stream()
            .map(column -> new QueryResult.Column(column.name(), SqlTypes.ddl(column.type())))
            .toList();
  }

  private static TablePage.Entry entry(Dataset table, @Nullable List<QueryResult.Column> columns) {
    return new TablePage.Entry(
        table.fullName(),
        table.kind().code(),
        table.catalog(),
        table.schema(),
        table.name(),
        columns);
  }
}
