package io.junction.port.metadata;

import static io.junction.port.result.ListedRows.row;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import io.junction.port.result.WireType;
import io.junction.service.result.ColumnType.Kind;
import io.junction.service.result.Rows;
import java.sql.DatabaseMetaData;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hive.service.rpc.thrift.TGetInfoType;
import org.apache.hive.service.rpc.thrift.TGetInfoValue;
import org.jspecify.annotations.Nullable;

/** What is the same for every caller: the server's name, and the types and kinds of table. */
public final class Dialect {
  static final String TABLE = "TABLE";
  static final String VIEW = "VIEW";

  private static final int MAX_DECIMAL_DIGITS = 38;
  private static final int MAX_NAME_LENGTH = 128;

  private Dialect() {}

  /** Tools choose their dialect by the product's name and version, so those are Spark's. */
  public static TGetInfoValue info(@Nullable TGetInfoType type, String principal) {
    if (type == null) {
      throw JunctionException.invalid("GetInfo asks for a kind of information that is not known.");
    }
    return switch (type) {
      case CLI_SERVER_NAME -> TGetInfoValue.stringValue("Junction");
      case CLI_DBMS_NAME -> TGetInfoValue.stringValue("Spark SQL");
      case CLI_DBMS_VER -> TGetInfoValue.stringValue("4.1");
      case CLI_USER_NAME -> TGetInfoValue.stringValue(principal);
      case CLI_IDENTIFIER_QUOTE_CHAR -> TGetInfoValue.stringValue("`");
      case CLI_SEARCH_PATTERN_ESCAPE -> TGetInfoValue.stringValue("\\");
      case CLI_ODBC_KEYWORDS -> TGetInfoValue.stringValue("");
      case CLI_MAX_CATALOG_NAME_LEN,
          CLI_MAX_SCHEMA_NAME_LEN,
          CLI_MAX_TABLE_NAME_LEN,
          CLI_MAX_COLUMN_NAME_LEN,
          CLI_MAX_USER_NAME_LEN ->
          TGetInfoValue.lenValue(MAX_NAME_LENGTH);
      case CLI_MAX_STATEMENT_LEN -> TGetInfoValue.lenValue(StatementRequest.MAX_BYTES);
      default -> throw JunctionException.invalid("GetInfo has no answer for " + type + ".");
    };
  }

  public static Rows tableTypes() {
    return Layout.TABLE_TYPES.of(List.of(row(TABLE), row(VIEW)));
  }

  /** Iceberg has none. */
  public static Rows foreignKeys() {
    return Layout.FOREIGN_KEYS.of(List.of());
  }

  /** Those that a table's column can be declared with. */
  public static Rows types() {
    return Layout.TYPES.of(
        EnumSet.complementOf(EnumSet.of(Kind.YEAR_MONTH, Kind.DAY_TIME, Kind.VOID, Kind.OTHER))
            .stream()
            .sorted(Comparator.comparingInt(WireType::jdbc))
            .map(Dialect::type)
            .toList());
  }

  /** Takes the rows of SHOW FUNCTIONS. */
  public static Rows functions(Rows shown, @Nullable String pattern) {
    NamePattern wanted = new NamePattern(pattern);
    return Layout.FUNCTIONS.of(
        Stream.generate(() -> shown.next(Integer.MAX_VALUE))
            .takeWhile(batch -> !batch.isEmpty())
            .flatMap(List::stream)
            .map(values -> values.get(0).asText())
            .filter(wanted::matches)
            .map(name -> row(null, null, name, "", DatabaseMetaData.functionResultUnknown, name))
            .toList());
  }

  /** JDBC's column size: a number's digits, or the characters of a date or time. */
  static @Nullable Integer size(Kind kind) {
    return switch (kind) {
      case TINYINT -> 3;
      case SMALLINT -> 5;
      case INT, DATE -> 10;
      case BIGINT -> 19;
      case FLOAT -> 7;
      case DOUBLE -> 15;
      case DECIMAL -> MAX_DECIMAL_DIGITS;
      case TIMESTAMP, TIMESTAMP_NTZ -> 26;
      case STRING, VARCHAR, CHAR, BINARY -> Integer.MAX_VALUE;
      default -> null;
    };
  }

  static @Nullable Integer radix(Kind kind) {
    return switch (kind) {
      case TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL -> 10;
      default -> null;
    };
  }

  private static List<JsonNode> type(Kind kind) {
    boolean sized = kind == Kind.VARCHAR || kind == Kind.CHAR;
    boolean text = sized || kind == Kind.STRING;
    boolean decimal = kind == Kind.DECIMAL;
    return row(
        kind.name(),
        WireType.jdbc(kind),
        size(kind),
        text ? "'" : null,
        text ? "'" : null,
        decimal ? "precision,scale" : sized ? "length" : null,
        DatabaseMetaData.typeNullable,
        text,
        text ? DatabaseMetaData.typeSearchable : DatabaseMetaData.typePredBasic,
        false,
        false,
        false,
        null,
        0,
        decimal ? MAX_DECIMAL_DIGITS : 0,
        null,
        null,
        radix(kind));
  }
}
