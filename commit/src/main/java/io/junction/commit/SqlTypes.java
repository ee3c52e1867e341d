package io.junction.commit;

import static java.util.stream.Collectors.joining;

import io.junction.ledger.index.Dataset;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Iceberg's names and types as Junction's SQL spells them. */
public final class SqlTypes {
  private SqlTypes() {}

  public static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static String quote(Dataset table) {
    return quote(table.catalog()) + "." + quote(table.schema()) + "." + quote(table.name());
  }

  public static String ddl(Type type) {
    return ddl(type, SqlTypes::leaf);
  }

  /** The type's structure, with another spelling of what it holds. */
  public static String ddl(Type type, Function<Type, String> leaves) {
    return switch (type.typeId()) {
      case LIST -> "ARRAY<" + ddl(type.asListType().elementType(), leaves) + ">";
      case MAP ->
          "MAP<%s, %s>"
              .formatted(
                  ddl(type.asMapType().keyType(), leaves),
                  ddl(type.asMapType().valueType(), leaves));
      case STRUCT ->
          type.asStructType().fields().stream()
              .map(field -> quoteIfNeeded(field.name()) + ": " + ddl(field.type(), leaves))
              .collect(joining(", ", "STRUCT<", ">"));
      default -> leaves.apply(type);
    };
  }

  /** Whether ORDER BY takes it. */
  public static boolean sortable(Type type) {
    return type.isNestedType()
        ? !type.isMapType()
            && type.asNestedType().fields().stream().allMatch(field -> sortable(field.type()))
        : !type.isVariantType();
  }

  private static String quoteIfNeeded(String name) {
    return name.matches("[A-Za-z_]\\w*") ? name : quote(name);
  }

  private static String leaf(Type type) {
    return switch (type.typeId()) {
      case LONG -> "BIGINT";
      case UUID -> "STRING";
      case FIXED -> "BINARY";
      case TIMESTAMP ->
          ((Types.TimestampType) type).shouldAdjustToUTC() ? "TIMESTAMP" : "TIMESTAMP_NTZ";
      default -> type.toString().replace(" ", "").toUpperCase(Locale.ROOT);
    };
  }
}
