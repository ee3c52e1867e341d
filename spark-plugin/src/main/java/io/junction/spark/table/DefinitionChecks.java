package io.junction.spark.table;

import io.junction.spark.Refusal;
import io.junction.spark.analysis.CurrentUsers;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.TypeUtil;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Keeps, or else refuses, the parts of a definition that Iceberg would drop without a word. */
public final class DefinitionChecks {
  private static final String NOT_SUPPORTED = "0A000";
  private static final String BINARY_COLLATION = "UTF8_BINARY";

  private DefinitionChecks() {}

  /** The table to create in place of the one that was asked for. */
  public static TableInfo table(TableInfo info) {
    checkType("", info.schema());
    Map<String, String> properties = properties(info.properties());
    // The ids that the catalog will give to the fields.
    Schema stored = TypeUtil.assignIncreasingFreshIds(SparkSchemaUtil.convert(info.schema()));
    properties.putAll(StringLengths.declared(-1, info.schema(), stored.asStruct()));
    return new TableInfo.Builder()
        .withColumns(info.columns())
        .withPartitions(info.partitions())
        .withConstraints(info.constraints())
        .withProperties(properties)
        .build();
  }

  /** The properties of a new table or schema. Spark names its own account as the owner. */
  public static Map<String, String> properties(Map<String, String> given) {
    Map<String, String> properties = StringLengths.without(given);
    properties.forEach(DefinitionChecks::checkProperty);
    CurrentUsers.name().ifPresent(user -> properties.replace(TableCatalog.PROP_OWNER, user));
    return properties;
  }

  public static void checkView(StructType columns) {
    checkType("", columns);
  }

  static void checkProperty(String key, String value) {
    if (key.equals(TableCatalog.PROP_COLLATION) && !value.equalsIgnoreCase(BINARY_COLLATION)) {
      throw collation("the default collation " + value);
    }
  }

  static void checkType(String column, DataType type) {
    if (type instanceof StringType string && !string.isUTF8BinaryCollation()) {
      throw collation("the collation of `%s` (%s)".formatted(column, string.sql()));
    } else if (type instanceof ArrayType array) {
      checkType(column, array.elementType());
    } else if (type instanceof MapType map) {
      checkType(column, map.keyType());
      checkType(column, map.valueType());
    } else if (type instanceof StructType struct) {
      for (StructField field : struct.fields()) {
        checkType(column.isEmpty() ? field.name() : column + "." + field.name(), field.dataType());
      }
    }
  }

  private static Refusal collation(String what) {
    return new Refusal(
        NOT_SUPPORTED,
        "Iceberg cannot keep %s. Use a plain STRING, and COLLATE in the queries that need it."
            .formatted(what));
  }
}
