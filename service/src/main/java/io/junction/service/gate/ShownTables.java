package io.junction.service.gate;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.junction.commit.ViewDefinitions;
import io.junction.contract.Json;
import io.junction.contract.QueryResult;
import io.junction.engine.HiveAnswers;
import io.junction.engine.RowSink;
import io.junction.engine.Scope;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.sql.facts.Listing;
import io.junction.sql.facts.Name;
import jakarta.inject.Inject;
import java.util.List;
import java.util.stream.Stream;

/**
 * Answers SHOW TABLE EXTENDED, and SHOW TABLES and SHOW VIEWS in Hive's shape, from the index.
 * Spark would leave out the views, and load every table.
 */
public final class ShownTables {
  private record Entry(String schema, String name, boolean view) {}

  private static final List<QueryResult.Column> HIVE =
      List.of(new QueryResult.Column("tab_name", "STRING"));
  private static final List<QueryResult.Column> EXTENDED =
      List.of(
          new QueryResult.Column("namespace", "STRING"),
          new QueryResult.Column("tableName", "STRING"),
          new QueryResult.Column("isTemporary", "BOOLEAN"),
          new QueryResult.Column("information", "STRING"));

  private final Resolvers resolvers;
  private final TransactionGate transactions;
  private final Grants grants;

  @Inject
  ShownTables(Resolvers resolvers, TransactionGate transactions, Grants grants) {
    this.resolvers = resolvers;
    this.transactions = transactions;
    this.grants = grants;
  }

  /** False, with nothing in the sink, if the statement is the engine's to answer. */
  public boolean answer(Scope scope, RowSink sink) {
    Listing listing = scope.facts().listing();
    if (listing == null || scope.facts().explain()) {
      return false;
    }
    boolean extended = listing.kind() == Listing.Kind.TABLE_EXTENDED;
    if (!extended && !HiveAnswers.askedBy(scope)) {
      return false;
    }
    NamePattern pattern = NamePattern.of(listing.pattern());
    sink.columns(extended ? EXTENDED : HIVE);
    entries(scope)
        .filter(entry -> entry.view() || listing.kind() != Listing.Kind.VIEWS)
        .filter(entry -> pattern.matches(entry.name()))
        .map(entry -> extended ? extended(entry) : row().add(entry.name()))
        .forEach(sink::row);
    return true;
  }

  private Stream<Entry> entries(Scope scope) {
    Rights rights = grants.rightsOf(scope.subject());
    Resolver resolver =
        resolvers
            .of(scope.subject().workspace(), transactions.indexOf(scope.isolation()))
            .within(scope.defaultCatalog(), List.of(scope.defaultSchema()));
    Name name =
        scope.facts().namespaces().stream()
            .findFirst()
            .orElse(Name.of(scope.defaultCatalog(), scope.defaultSchema()));
    List<String> rest = resolver.namespace(name).rest();
    if (rest.size() == 1 && Names.same(rest.get(0), Names.INFORMATION_SCHEMA)) {
      return ViewDefinitions.INFORMATION_SCHEMA.stream()
          .map(view -> new Entry(Names.INFORMATION_SCHEMA, view, true));
    }
    SchemaEntry schema = resolver.visibleSchema(rights, name);
    return resolver.index().list(schema).stream()
        .filter(rights::sees)
        .map(dataset -> new Entry(schema.name(), dataset.name(), dataset.isView()));
  }

  /** dbt searches the information for these lines, so it holds nothing that a user wrote. */
  private static ArrayNode extended(Entry entry) {
    String information = entry.view() ? "Type: VIEW\n" : "Type: MANAGED\nProvider: iceberg\n";
    return row().add(entry.schema()).add(entry.name()).add(false).add(information);
  }

  private static ArrayNode row() {
    return Json.mapper().createArrayNode();
  }
}
