package io.junction.commit.rules;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.util.Locale;
import java.util.Set;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The names that no engine may give to a column, because Spark could not use the table then. */
public final class ColumnRules {
  /** Spark adds these to a table's rows in a DELETE, UPDATE or MERGE, and finds them by name. */
  private static final Set<String> SPARKS =
      Set.of("__row_operation", "__row_id", "__row_from_source", "__row_from_target");

  private ColumnRules() {}

  public static boolean isReserved(String column) {
    String name = column.toLowerCase(Locale.ROOT);
    return MetadataColumns.isMetadataColumn(name) || SPARKS.contains(name);
  }

  /** A table that has such a column already may still be changed, so that it can be renamed. */
  static void check(@Nullable TableMetadata before, TableMetadata after) {
    for (Types.NestedField column : after.schema().columns()) {
      if (isReserved(column.name())
          && (before == null || before.schema().asStruct().field(column.name()) == null)) {
        throw new JunctionException(
            ErrorCode.INVALID_REQUEST,
            "The column name `%s` is reserved for a row's metadata. Choose another."
                .formatted(column.name()));
      }
    }
  }
}
