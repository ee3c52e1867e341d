package io.junction.spark.table;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;

/**
 * Keeps the n of VARCHAR(n), which Iceberg's types lack, in a table property for each field id.
 * Spark enforces the lengths that a table's columns report. CHAR(n) becomes VARCHAR(n), since other
 * engines would take its padding for data.
 */
public final class StringLengths {
  private static final String PREFIX = "junction.max-length.";

  /** Maps a string type, given its field's id. */
  private interface Mapper {
    DataType map(int id, StringType type);
  }

  private StringLengths() {}

  public static String key(int fieldId) {
    return PREFIX + fieldId;
  }

  /** The properties for the lengths in a declared type, which Iceberg stores as the given type. */
  public static Map<String, String> declared(int fieldId, DataType declared, Type stored) {
    Map<String, String> properties = new HashMap<>();
    Mapper noteLength =
        (id, type) -> {
          if (type instanceof VarcharType varchar) {
            properties.put(key(id), Integer.toString(varchar.length()));
          } else if (type instanceof CharType fixed) {
            properties.put(key(id), Integer.toString(fixed.length()));
          }
          return type;
        };
    map(fieldId, declared, stored, noteLength);
    return properties;
  }

  /** The columns with VARCHAR in place of each STRING that has a length. */
  public static StructType restored(
      StructType columns, Schema schema, Map<String, String> properties) {
    if (properties.keySet().stream().noneMatch(key -> key.startsWith(PREFIX))) {
      return columns;
    }
    Mapper withLength =
        (id, type) -> {
          String length = properties.getOrDefault(key(id), "");
          return length.matches("[0-9]{1,9}") ? new VarcharType(Integer.parseInt(length)) : type;
        };
    return (StructType) map(-1, columns, schema.asStruct(), withLength);
  }

  /** Field ids mean nothing in another table, so these properties are not shown or copied. */
  public static Map<String, String> without(Map<String, String> properties) {
    Map<String, String> others = new LinkedHashMap<>(properties);
    others.keySet().removeIf(key -> key.startsWith(PREFIX));
    return others;
  }

  private static DataType map(int id, DataType type, Type stored, Mapper mapper) {
    if (type instanceof StringType string) {
      return mapper.map(id, string);
    } else if (type instanceof ArrayType array && stored instanceof Types.ListType list) {
      return new ArrayType(
          map(list.elementId(), array.elementType(), list.elementType(), mapper),
          array.containsNull());
    } else if (type instanceof MapType pairs && stored instanceof Types.MapType map) {
      return new MapType(
          map(map.keyId(), pairs.keyType(), map.keyType(), mapper),
          map(map.valueId(), pairs.valueType(), map.valueType(), mapper),
          pairs.valueContainsNull());
    } else if (type instanceof StructType struct && stored instanceof Types.StructType fields) {
      StructField[] mapped = struct.fields().clone();
      for (int i = 0; i < mapped.length; i++) {
        Types.NestedField field = fields.fields().get(i);
        DataType inner = map(field.fieldId(), mapped[i].dataType(), field.type(), mapper);
        mapped[i] =
            new StructField(mapped[i].name(), inner, mapped[i].nullable(), mapped[i].metadata());
      }
      return new StructType(mapped);
    }
    return type;
  }
}
