package io.junction.spark.write;

import io.junction.spark.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Refuses strings that are not UTF-8. Spark lets a string hold any bytes, and Iceberg decodes them
 * for a file's bounds and partition. With the wrong bounds, filters would skip the file's other
 * rows too. Strings in arrays and maps have neither.
 */
final class TextCheck {
  private final List<Consumer<InternalRow>> checks = new ArrayList<>();

  TextCheck(StructType schema) {
    this(schema, "");
  }

  private TextCheck(StructType schema, String prefix) {
    StructField[] fields = schema.fields();
    for (int i = 0; i < fields.length; i++) {
      int ordinal = i;
      String name = prefix + fields[i].name();
      if (fields[i].dataType() instanceof StringType) {
        checks.add(
            row -> {
              if (!row.isNullAt(ordinal) && !row.getUTF8String(ordinal).isValid()) {
                throw notText(name);
              }
            });
      } else if (fields[i].dataType() instanceof StructType struct) {
        TextCheck nested = new TextCheck(struct, name + ".");
        checks.add(
            row -> {
              if (!row.isNullAt(ordinal)) {
                nested.check(row.getStruct(ordinal, struct.size()));
              }
            });
      }
    }
  }

  void check(InternalRow row) {
    for (Consumer<InternalRow> check : checks) {
      check.accept(row);
    }
  }

  private static Refusal notText(String column) {
    return new Refusal(
        "22021",
        "A value for the column `%s` is not valid UTF-8. Use make_valid_utf8(), decode() or a BINARY column."
            .formatted(column));
  }
}
