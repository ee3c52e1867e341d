package io.junction.service.load;

import io.junction.commit.rules.ColumnRules;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** The rules for the columns that a file gives a table, so that a dry run can apply them too. */
final class NewColumns {
  /** Nested fields count too. */
  static final int MAX_FIELDS = 1000;

  static final int MAX_DEPTH = 20;
  private static final int MAX_NAME_LENGTH = 255;
  private static final String ADVICE = "Rename or skip its column with the option columns.";

  private NewColumns() {}

  /** The column's name for one in the file. */
  static String name(String given) {
    if (given.indexOf('\0') >= 0) {
      throw JunctionException.invalid(
          "A column's name has zero bytes, as in an archive or in UTF-16 without a byte-order mark. Unpack the file, or name its charset with an option such as encoding=utf-16le. Nothing was loaded.");
    }
    return checked(ColumnMapping.shown(given));
  }

  static String checked(String name) {
    if (name.isBlank() || name.length() > MAX_NAME_LENGTH || !Text.oneLine(name).equals(name)) {
      throw refusal(name, "is empty, is over 255 characters long, or has a control character.");
    }
    return name;
  }

  /** An optional field, whose id {@link #schema} assigns. */
  static Types.NestedField field(String name, Type type) {
    return Types.NestedField.optional(0, name, type);
  }

  static Schema schema(List<Types.NestedField> columns) {
    if (columns.isEmpty()) {
      throw JunctionException.invalid(
          "The file is empty. A new table needs a CSV header, or a JSON row with a field.");
    }
    for (Types.NestedField column : columns) {
      if (ColumnRules.isReserved(column.name())) {
        throw refusal(column.name(), "is reserved for a row's metadata.");
      }
    }
    Type row = Types.StructType.of(columns);
    checkNames(row);
    try {
      AtomicInteger ids = new AtomicInteger();
      return new Schema(TypeUtil.assignFreshIds(row, ids::incrementAndGet).asStructType().fields());
    } catch (ValidationException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "A name with a point, such as a.b, is also the path of a nested field. " + ADVICE,
          e);
    }
  }

  static JunctionException tooMany() {
    return new JunctionException(
        ErrorCode.TOO_LARGE,
        "The file has over %s columns and nested fields, or nests them over %s deep. Skip some with the option columns."
            .formatted(MAX_FIELDS, MAX_DEPTH));
  }

  private static void checkNames(Type type) {
    if (!type.isNestedType()) {
      return;
    }
    Set<String> seen = new HashSet<>();
    for (Types.NestedField field : type.asNestedType().fields()) {
      String name = checked(field.name());
      if (!seen.add(name.toLowerCase(Locale.ROOT))) {
        throw refusal(name, "is there twice, since SQL does not tell capitals from small letters.");
      }
      checkNames(field.type());
    }
  }

  private static JunctionException refusal(String name, String why) {
    return JunctionException.invalid(
        "The name %s %s %s Nothing was loaded.".formatted(BadValue.shown(name), why, ADVICE));
  }
}
