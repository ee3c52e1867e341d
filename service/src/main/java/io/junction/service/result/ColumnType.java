package io.junction.service.result;

import java.util.List;

/**
 * A type of Spark's, as far as the reading of its stored values depends on it.
 *
 * @param precision a decimal's digits, or the length of a CHAR or VARCHAR; else 0
 * @param children an array's element, a map's key and value, or a struct's fields
 * @param names those of a struct's fields
 */
public record ColumnType(
    Kind kind, int precision, int scale, List<ColumnType> children, List<String> names) {
  /** The kinds of type. */
  public enum Kind {
    BOOLEAN,
    TINYINT,
    SMALLINT,
    INT,
    BIGINT,
    FLOAT,
    DOUBLE,
    DECIMAL,
    STRING,
    VARCHAR,
    CHAR,
    BINARY,
    DATE,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    YEAR_MONTH,
    DAY_TIME,
    ARRAY,
    MAP,
    STRUCT,
    VARIANT,
    VOID,
    /** Any other type. A value is the text that it has in a page. */
    OTHER
  }

  /** Takes Spark's DDL spelling. */
  public static ColumnType parse(String ddl) {
    return TypeParser.parse(ddl);
  }

  static ColumnType of(Kind kind) {
    return new ColumnType(kind, 0, 0, List.of(), List.of());
  }
}
