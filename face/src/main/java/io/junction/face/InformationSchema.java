package io.junction.face;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.junction.commit.PrivateViews;
import io.junction.commit.SqlTypes;
import io.junction.commit.ViewDefinitions;
import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.Json;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Index;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.view.ViewMetadata;
import org.jspecify.annotations.Nullable;

/** The views of {@code information_schema}, made for each caller from what it may see. */
final class InformationSchema {
  private static final String POSITION = "ordinal_position";
  private static final List<String> TABLE = List.of("table_catalog", "table_schema", "table_name");

  /**
   * The plugin reads {@code columns} in steps, to spare the tables that a filter rules out. It asks
   * for all names, and then for the columns of a schema's table.
   */
  private static final String ALL_NAMES = "columns`";

  private static final Pattern COLUMNS_OF_ONE = Pattern.compile(ALL_NAMES + "([^`]+)`([^`]+)");

  private final UpstreamGateway upstream;
  private final PrivateViews views;

  @Inject
  InformationSchema(UpstreamGateway upstream, PrivateViews views) {
    this.upstream = upstream;
    this.views = views;
  }

  static boolean is(Namespace namespace) {
    return namespace.length() == 1 && Names.same(namespace.level(0), Names.INFORMATION_SCHEMA);
  }

  Optional<ViewMetadata> view(
      Caller.Member caller, Index index, CatalogEntry catalog, String name) {
    Rights rights = caller.rights();
    Matcher one = COLUMNS_OF_ONE.matcher(name);
    if (one.matches()) {
      Stream<Dataset> table =
          index.find(catalog, one.group(1), one.group(2)).filter(rights::describes).stream();
      return Optional.of(
          ViewDefinitions.carrying(
              table.flatMap(d -> columns(caller.isolation(), index, d)).toList()));
    }
    List<SchemaEntry> seenSchemas = index.schemas(catalog).stream().filter(rights::sees).toList();
    Stream<Dataset> seen =
        seenSchemas.stream().flatMap(s -> index.list(s).stream()).filter(rights::sees);
    return Optional.ofNullable(
        switch (Names.key(name)) {
          case "schemata" ->
              viewOf(
                  List.of("catalog_name", "schema_name"),
                  seenSchemas.stream()
                      .map(s -> Json.mapper().createArrayNode().add(s.catalog()).add(s.name())));
          case "tables" ->
              viewOf(
                  after(TABLE, "table_type"),
                  seen.map(d -> row(d).add(d.isView() ? "VIEW" : "BASE TABLE")));
          case "views" ->
              viewOf(
                  after(TABLE, "view_definition"),
                  seen.filter(Dataset::isView).map(d -> row(d).add(definition(rights, index, d))));
          case "columns" ->
              viewOf(
                  after(TABLE, "column_name", POSITION, "data_type", "is_nullable", "comment"),
                  seen.filter(rights::describes)
                      .flatMap(d -> columns(caller.isolation(), index, d)));
          case ALL_NAMES -> ViewDefinitions.carrying(seen.map(InformationSchema::row).toList());
          default -> null;
        });
  }

  private static @Nullable String definition(Rights rights, Index index, Dataset view) {
    return rights.has(Privilege.TABLE_READ_DATA, view)
        ? ViewDefinitions.of(index, view).sql()
        : null;
  }

  private Stream<ArrayNode> columns(Isolation view, Index index, Dataset dataset) {
    Optional<Schema> schema =
        dataset.isView()
            ? Optional.of(ViewDefinitions.metadata(index, dataset).schema())
            : views
                .stagedIn(view, dataset)
                .or(() -> upstream.find(Upstream.nameOf(dataset)))
                .map(TableMetadata::schema);
    List<ArrayNode> rows = new ArrayList<>();
    for (Types.NestedField field : schema.map(Schema::columns).orElse(List.of())) {
      rows.add(
          row(dataset)
              .add(field.name())
              .add(String.valueOf(rows.size() + 1))
              .add(SqlTypes.ddl(field.type()))
              .add(field.isOptional() ? "YES" : "NO")
              .add(field.doc()));
    }
    return rows.stream();
  }

  private static ViewMetadata viewOf(List<String> columns, Stream<ArrayNode> rows) {
    List<Types.NestedField> fields = new ArrayList<>();
    for (String column : columns) {
      Type type = column.equals(POSITION) ? Types.IntegerType.get() : Types.StringType.get();
      fields.add(Types.NestedField.optional(fields.size() + 1, column, type));
    }
    return ViewDefinitions.ofRows(new Schema(fields), rows.toList());
  }

  private static ArrayNode row(Dataset dataset) {
    return Json.mapper()
        .createArrayNode()
        .add(dataset.catalog())
        .add(dataset.schema())
        .add(dataset.name());
  }

  private static List<String> after(List<String> first, String... rest) {
    return Stream.concat(first.stream(), Stream.of(rest)).toList();
  }
}
