package io.junction.sql.engine;

import io.junction.sql.facts.Evaluation;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Collects Spark's rows in the types of the JDK, which can leave the engine's class loader. */
final class JavaRows {
  private static final int REFERENCE_BYTES = 4;
  private static final int OBJECT_BYTES = 40;

  private final List<List<Object>> rows = new ArrayList<>();
  private long bytes;

  void add(InternalRow row, StructType columns) {
    count(OBJECT_BYTES);
    rows.add(fields(row, columns));
  }

  Evaluation.Rows finish() {
    return new Evaluation.Rows(rows, bytes);
  }

  private List<Object> fields(InternalRow row, StructType type) {
    StructField[] fields = type.fields();
    List<Object> values = new ArrayList<>(fields.length);
    for (int i = 0; i < fields.length; i++) {
      DataType field = fields[i].dataType();
      values.add(convert(row.isNullAt(i) ? null : row.get(i, field), field));
    }
    return values;
  }

  private List<Object> elements(ArrayData array, DataType type) {
    List<Object> values = new ArrayList<>(array.numElements());
    for (int i = 0; i < array.numElements(); i++) {
      values.add(convert(array.isNullAt(i) ? null : array.get(i, type), type));
    }
    return values;
  }

  private List<Object> entries(MapData map, MapType type) {
    List<Object> keys = elements(map.keyArray(), type.keyType());
    List<Object> values = elements(map.valueArray(), type.valueType());
    List<Object> entries = new ArrayList<>(keys.size());
    for (int i = 0; i < keys.size(); i++) {
      entries.add(new AbstractMap.SimpleImmutableEntry<>(keys.get(i), values.get(i)));
    }
    return entries;
  }

  private @Nullable Object convert(@Nullable Object value, DataType type) {
    count(value == null ? REFERENCE_BYTES : OBJECT_BYTES);
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return value;
    } else if (value instanceof UTF8String text && text.isValid()) {
      count(2L * text.numBytes());
      return text.toString();
    } else if (value instanceof byte[] binary) {
      count(binary.length);
      return binary;
    } else if (value instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal();
    } else if (value instanceof InternalRow row && type instanceof StructType struct) {
      return fields(row, struct);
    } else if (value instanceof ArrayData array && type instanceof ArrayType arrayType) {
      return elements(array, arrayType.elementType());
    } else if (value instanceof MapData map && type instanceof MapType mapType) {
      return entries(map, mapType);
    }
    throw new UnsupportedOperationException("Java cannot hold this " + type.typeName());
  }

  private void count(long more) {
    bytes += more;
    if (bytes > Evaluation.Rows.MAX_BYTES) {
      throw new UnsupportedOperationException("The rows take too much memory");
    }
  }
}
