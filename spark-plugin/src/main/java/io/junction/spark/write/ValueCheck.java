package io.junction.spark.write;

import io.junction.spark.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * Refuses the values that a file would not keep.
 *
 * <p>Spark lets a string hold any bytes, and Iceberg decodes them for a file's bounds and
 * partition. With the wrong bounds, filters would skip the file's other rows too. ORC reads a time
 * in the last second of 1969 as one second later, unless it is in that second's first millisecond.
 */
final class ValueCheck {
  /** Checks the value at a position of a row or an array. It is not NULL. */
  private interface Check extends ObjIntConsumer<SpecializedGetters> {}

  private final boolean orc;
  private final Consumer<InternalRow> columns;

  ValueCheck(StructType schema, boolean orc) {
    this.orc = orc;
    this.columns = fields(schema, "");
  }

  void check(InternalRow row) {
    columns.accept(row);
  }

  private Consumer<InternalRow> fields(StructType struct, String prefix) {
    List<Consumer<InternalRow>> checks = new ArrayList<>();
    for (int i = 0; i < struct.size(); i++) {
      int at = i;
      StructField field = struct.fields()[i];
      of(field.dataType(), prefix + field.name())
          .ifPresent(check -> checks.add(row -> unlessNull(check, row, at)));
    }
    return row -> checks.forEach(check -> check.accept(row));
  }

  private Optional<Check> of(DataType type, String name) {
    if (type instanceof StringType) {
      return Optional.of((values, at) -> text(values, at, name));
    } else if (orc && (type instanceof TimestampType || type instanceof TimestampNTZType)) {
      return Optional.of((values, at) -> orcTime(values.getLong(at), name));
    } else if (type instanceof StructType struct) {
      Consumer<InternalRow> fields = fields(struct, name + ".");
      return Optional.of((values, at) -> fields.accept(values.getStruct(at, struct.size())));
    } else if (type instanceof ArrayType array) {
      return of(array.elementType(), name)
          .map(check -> (values, at) -> each(check, values.getArray(at)));
    } else if (type instanceof MapType map) {
      Optional<Check> key = of(map.keyType(), name);
      Optional<Check> value = of(map.valueType(), name);
      return Optional.of(
          (values, at) -> {
            key.ifPresent(check -> each(check, values.getMap(at).keyArray()));
            value.ifPresent(check -> each(check, values.getMap(at).valueArray()));
          });
    }
    return Optional.empty();
  }

  private static void each(Check check, ArrayData array) {
    for (int at = 0; at < array.numElements(); at++) {
      unlessNull(check, array, at);
    }
  }

  private static void unlessNull(Check check, SpecializedGetters values, int at) {
    if (!values.isNullAt(at)) {
      check.accept(values, at);
    }
  }

  private static void text(SpecializedGetters values, int at, String column) {
    if (!values.getUTF8String(at).isValid()) {
      throw new Refusal(
          "22021",
          "A value for the column `%s` is not valid UTF-8. Use make_valid_utf8(), decode() or a BINARY column."
              .formatted(column));
    }
  }

  private static void orcTime(long micros, String column) {
    if (micros < 0 && micros >= -999_000) {
      throw new Refusal(
          "22008",
          "ORC cannot keep a fraction of the second 1969-12-31 23:59:59, as in the column `%s`. Set write.format.default to parquet."
              .formatted(column));
    }
  }
}
