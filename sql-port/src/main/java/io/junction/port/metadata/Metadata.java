package io.junction.port.metadata;

import static io.junction.port.result.ListedRows.row;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.FluentIterable;
import io.junction.commit.SqlTypes;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.SchemaEntry;
import io.junction.port.result.WireType;
import io.junction.service.dataset.Descriptors;
import io.junction.service.dataset.Listings;
import io.junction.service.result.ColumnType;
import io.junction.service.result.ColumnType.Kind;
import io.junction.service.result.Rows;
import java.sql.DatabaseMetaData;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.hive.service.rpc.thrift.TGetColumnsReq;
import org.apache.hive.service.rpc.thrift.TGetPrimaryKeysReq;
import org.apache.hive.service.rpc.thrift.TGetSchemasReq;
import org.apache.hive.service.rpc.thrift.TGetTablesReq;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** What one caller may see, in JDBC's order. Tables are looked up as the rows are fetched. */
public final class Metadata {
  private final Listings listings;
  private final Supplier<Rights> viewer;
  private final Isolation view;

  /** The viewer is asked before each look-up, since grants change and a search may have to end. */
  public Metadata(Listings listings, Supplier<Rights> viewer, Isolation view) {
    this.listings = listings;
    this.viewer = viewer;
    this.view = view;
  }

  public Rows catalogs() {
    return Layout.CATALOGS.of(seenCatalogs().transform(catalog -> row(catalog.name())));
  }

  public Rows schemas(TGetSchemasReq request) {
    return Layout.SCHEMAS.of(
        schemasIn(request.getCatalogName(), new NamePattern(request.getSchemaName()))
            .transform(schema -> row(schema.name(), schema.catalog())));
  }

  public Rows tables(TGetTablesReq request) {
    List<String> asked = requireNonNullElse(request.getTableTypes(), List.of());
    FluentIterable<Dataset> all =
        datasetsIn(
            request.getCatalogName(),
            new NamePattern(request.getSchemaName()),
            new NamePattern(request.getTableName()));
    return Layout.TABLES.of(
        FluentIterable.of(Dialect.TABLE, Dialect.VIEW)
            .filter(type -> asked.isEmpty() || asked.stream().anyMatch(type::equalsIgnoreCase))
            .transformAndConcat(type -> all.filter(dataset -> typeOf(dataset).equals(type)))
            .transform(
                d ->
                    row(
                        d.catalog(),
                        d.schema(),
                        d.name(),
                        typeOf(d),
                        "",
                        null,
                        null,
                        null,
                        null,
                        null)));
  }

  public Rows columns(TGetColumnsReq request) {
    NamePattern wanted = new NamePattern(request.getColumnName());
    return Layout.COLUMNS.of(
        datasetsIn(
                request.getCatalogName(),
                new NamePattern(request.getSchemaName()),
                new NamePattern(request.getTableName()))
            .transformAndConcat(dataset -> columnsOf(dataset, wanted)));
  }

  /** A table's identifier fields. */
  public Rows primaryKeys(TGetPrimaryKeysReq request) {
    return Layout.PRIMARY_KEYS.of(
        datasetsIn(
                request.getCatalogName(),
                NamePattern.exactly(request.getSchemaName()),
                NamePattern.exactly(request.getTableName()))
            .transformAndConcat(this::keyOf));
  }

  private FluentIterable<CatalogEntry> seenCatalogs() {
    Iterable<CatalogEntry> now = () -> listings.catalogs(viewer.get()).iterator();
    return FluentIterable.from(now);
  }

  private FluentIterable<SchemaEntry> schemasIn(@Nullable String catalog, NamePattern wanted) {
    NamePattern catalogs = NamePattern.exactly(catalog);
    return seenCatalogs()
        .filter(each -> catalogs.matches(each.name()))
        .transformAndConcat(each -> listings.schemas(viewer.get(), view, each))
        .filter(schema -> wanted.matches(schema.name()));
  }

  private FluentIterable<Dataset> datasetsIn(
      @Nullable String catalog, NamePattern schemas, NamePattern wanted) {
    return schemasIn(catalog, schemas)
        .transformAndConcat(schema -> listings.datasets(viewer.get(), view, schema))
        .filter(dataset -> wanted.matches(dataset.name()));
  }

  private static String typeOf(Dataset dataset) {
    return dataset.isView() ? Dialect.VIEW : Dialect.TABLE;
  }

  private List<List<JsonNode>> columnsOf(Dataset dataset, NamePattern wanted) {
    List<Types.NestedField> fields =
        listings.columns(viewer.get(), view, dataset).map(Schema::columns).orElse(List.of());
    return IntStream.range(0, fields.size())
        .filter(i -> wanted.matches(fields.get(i).name()))
        .mapToObj(i -> column(dataset, fields.get(i), i + 1))
        .toList();
  }

  private static List<JsonNode> column(Dataset dataset, Types.NestedField field, int position) {
    String ddl = SqlTypes.ddl(field.type());
    ColumnType type = ColumnType.parse(ddl);
    Kind kind = type.kind();
    Integer digits =
        switch (kind) {
          case TIMESTAMP, TIMESTAMP_NTZ -> 6;
          case INT, BIGINT, DECIMAL -> type.scale();
          default -> null;
        };
    return row(
        dataset.catalog(),
        dataset.schema(),
        dataset.name(),
        field.name(),
        WireType.jdbc(kind),
        ddl,
        kind == Kind.DECIMAL ? Integer.valueOf(type.precision()) : Dialect.size(kind),
        null,
        digits,
        Dialect.radix(kind),
        field.isOptional() ? DatabaseMetaData.columnNullable : DatabaseMetaData.columnNoNulls,
        field.doc(),
        null,
        null,
        null,
        null,
        position,
        field.isOptional() ? "YES" : "NO",
        null,
        null,
        null,
        null,
        "NO",
        "NO");
  }

  private List<List<JsonNode>> keyOf(Dataset d) {
    List<String> key =
        listings.columns(viewer.get(), view, d).map(Descriptors::key).orElse(List.of());
    return key.stream()
        .sorted()
        .map(name -> row(d.catalog(), d.schema(), d.name(), name, key.indexOf(name) + 1, null))
        .toList();
  }
}
