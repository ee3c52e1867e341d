package io.junction.spark.table;

import io.junction.spark.Refusal;
import io.junction.spark.Scala;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.iceberg.types.TypeUtil;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.Tuple2;

/** CREATE TABLE LIKE, which the worker sends as a table without columns and with an option. */
public final class TableCopy {
  /** Set by the worker: a pattern for the properties that no caller may set. */
  private static final String REFUSED_PROPERTIES = "spark.junction.refused-properties";

  private static final String OPTION = "junction.like";
  private static final String WRONG_OBJECT_TYPE = "42809";

  /** These are about the source's own files. */
  private static final Set<String> NOT_COPIED =
      Set.of(TableProperties.DEFAULT_NAME_MAPPING, TableProperties.GC_ENABLED);

  private final BaseTable source;
  private final StructType columns;
  private final TableInfo info;

  private TableCopy(BaseTable source, StructType columns, TableInfo info) {
    this.source = source;
    this.columns = columns;
    this.info = info;
  }

  /** Empty unless the definition has the option. */
  public static Optional<TableCopy> of(TableInfo info) {
    String name = info.properties().get(OPTION);
    if (name == null) {
      return Optional.empty();
    }
    var parts = UnresolvedAttribute.parseAttributeName(name);
    LogicalPlan found =
        SparkSession.active()
            .sessionState()
            .analyzer()
            .executeAndCheck(
                new UnresolvedRelation(parts, CaseInsensitiveStringMap.empty(), false),
                new QueryPlanningTracker(Option.empty()));
    if (EliminateSubqueryAliases.apply(found) instanceof DataSourceV2Relation relation
        && relation.table() instanceof SparkTable table
        && table.table() instanceof BaseTable source) {
      StructType columns = CatalogV2Util.v2ColumnsToStructType(table.columns());
      return Optional.of(new TableCopy(source, columns, info));
    }
    throw new Refusal(
        WRONG_OBJECT_TYPE,
        "LIKE copies a table, and %s is none. Use CREATE TABLE … AS SELECT * FROM %s LIMIT 0."
            .formatted(name, name));
  }

  public Table create(Catalog catalog, TableIdentifier name) {
    Map<String, String> properties = copiedProperties();
    properties.putAll(
        Spark3Util.rebuildCreateProperties(DefinitionChecks.properties(info.properties())));
    properties.keySet().removeAll(Set.of(OPTION, "option." + OPTION));
    Schema stored = TypeUtil.assignIncreasingFreshIds(source.schema());
    properties.putAll(StringLengths.declared(-1, columns, stored.asStruct()));
    return catalog
        .buildTable(name, source.schema())
        .withPartitionSpec(source.spec())
        .withSortOrder(source.sortOrder())
        .withProperties(properties)
        .create();
  }

  private Map<String, String> copiedProperties() {
    SQLConf conf = SQLConf.get();
    Pattern refused = Pattern.compile(conf.getConfString(REFUSED_PROPERTIES, ""));
    Map<String, String> properties = new HashMap<>(StringLengths.without(source.properties()));
    properties.keySet().removeIf(key -> NOT_COPIED.contains(key) || refused.matcher(key).matches());
    // Describing the source does not show what looks like a secret, so neither may its copy.
    properties.entrySet().removeIf(entry -> isRedacted(conf, entry.getKey(), entry.getValue()));
    int version = Math.max(2, source.operations().current().formatVersion());
    properties.put(TableProperties.FORMAT_VERSION, Integer.toString(version));
    return properties;
  }

  private static boolean isRedacted(SQLConf conf, String key, String value) {
    return !conf.redactOptions(Scala.seqOf(new Tuple2<>(key, value))).head()._2().equals(value);
  }
}
