package io.junction.spark.table;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableInfo;

/**
 * Gives a table the definition of a REPLACE TABLE. Iceberg keeps a column's id by its name alone,
 * and then misreads the older manifests if its type has changed. Here such a column is a new one.
 */
public final class Redefinition {
  /** These end in a column's name, and Iceberg refuses an ALTER while one names no column. */
  private static final List<String> COLUMN_PROPERTIES =
      List.of(
          TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX,
          TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX,
          TableProperties.PARQUET_COLUMN_STATS_ENABLED_PREFIX);

  private final TableMetadata base;
  private final TableInfo info;
  private final Schema declared;
  private final PartitionSpec declaredSpec;

  private Redefinition(TableMetadata base, TableInfo info) {
    this.base = base;
    this.info = info;
    this.declared = SparkSchemaUtil.convert(info.schema());
    this.declaredSpec = Spark3Util.toPartitionSpec(declared, info.partitions());
  }

  /**
   * The base with the new definition as its pending changes, and with its snapshots as they are.
   */
  public static TableMetadata of(TableMetadata base, TableInfo info) {
    return new Redefinition(base, DefinitionChecks.table(info)).apply();
  }

  private TableMetadata apply() {
    Map<String, String> given =
        StringLengths.without(Spark3Util.rebuildCreateProperties(info.properties()));
    // Only for the ids that Iceberg assigns. It gives new ones to the columns that it does not
    // find.
    TableMetadata numbered =
        TableMetadata.buildFrom(base)
            .setDefaultPartitionSpec(PartitionSpec.unpartitioned())
            .setDefaultSortOrder(SortOrder.unsorted())
            .setCurrentSchema(
                new Schema(base.schema().columns().stream().filter(this::staysTheSame).toList()),
                base.lastColumnId())
            .build()
            .buildReplacement(declared, declaredSpec, SortOrder.unsorted(), base.location(), given);
    Schema schema = numbered.schema();

    Map<String, String> set = new HashMap<>(given);
    set.keySet().removeAll(TableProperties.RESERVED_PROPERTIES);
    set.remove(TableCatalog.PROP_OWNER);
    set.putAll(StringLengths.declared(-1, info.schema(), schema.asStruct()));
    Set<String> removed = outdatedProperties(schema);
    removed.removeAll(set.keySet());
    set.entrySet().removeAll(base.properties().entrySet());

    return TableMetadata.buildFrom(base)
        .upgradeFormatVersion(numbered.formatVersion())
        .setCurrentSchema(schema, numbered.lastColumnId())
        .setDefaultPartitionSpec(numbered.spec())
        .setDefaultSortOrder(SortOrder.unsorted())
        .removeProperties(removed)
        .setProperties(set)
        .build();
  }

  private boolean staysTheSame(Types.NestedField column) {
    Types.NestedField next = declared.asStruct().field(column.name());
    Schema alone = new Schema(column);
    return next != null
        && shape(next.type()).equals(shape(column.type()))
        && base.specs().stream()
            .flatMap(spec -> spec.fields().stream())
            .filter(field -> alone.findField(field.sourceId()) != null)
            .noneMatch(this::losesItsName);
  }

  /** An earlier partition field holds its name for as long as its column is there. */
  private boolean losesItsName(PartitionField old) {
    String source = base.schema().findColumnName(old.sourceId());
    return (declared.findField(old.name()) != null && !old.name().equals(source))
        || declaredSpec.fields().stream()
            .filter(field -> field.name().equals(old.name()))
            .anyMatch(
                field ->
                    !declared.findColumnName(field.sourceId()).equals(source)
                        || !field.transform().toString().equals(old.transform().toString()));
  }

  private static Type shape(Type type) {
    return TypeUtil.assignFreshIds(type, new AtomicInteger()::incrementAndGet);
  }

  /** The lengths of the columns that stay, and the settings of those that go. */
  private Set<String> outdatedProperties(Schema schema) {
    Set<String> keys = new HashSet<>();
    schema.idToName().keySet().forEach(id -> keys.add(StringLengths.key(id)));
    for (String column : base.schema().idToName().values()) {
      if (schema.findField(column) == null) {
        COLUMN_PROPERTIES.forEach(prefix -> keys.add(prefix + column));
      }
    }
    keys.retainAll(base.properties().keySet());
    return keys;
  }
}
