package io.junction.port.result;

import java.sql.JDBCType;
import java.util.List;
import java.util.Map;
import org.apache.hive.service.rpc.thrift.TCLIServiceConstants;
import org.apache.hive.service.rpc.thrift.TPrimitiveTypeEntry;
import org.apache.hive.service.rpc.thrift.TTypeDesc;
import org.apache.hive.service.rpc.thrift.TTypeEntry;
import org.apache.hive.service.rpc.thrift.TTypeId;
import org.apache.hive.service.rpc.thrift.TTypeQualifierValue;
import org.apache.hive.service.rpc.thrift.TTypeQualifiers;

/**
 * A type of Spark's, as far as the protocol and the text of its values depend on it.
 *
 * @param precision a decimal's digits, or the length of a CHAR or VARCHAR; else 0
 * @param children an array's element, a map's key and value, or a struct's fields
 */
public record ColumnType(Kind kind, int precision, int scale, List<ColumnType> children) {
  /** The kinds of type, each with its name in the protocol and in JDBC. */
  public enum Kind {
    BOOLEAN(TTypeId.BOOLEAN_TYPE, JDBCType.BOOLEAN),
    TINYINT(TTypeId.TINYINT_TYPE, JDBCType.TINYINT),
    SMALLINT(TTypeId.SMALLINT_TYPE, JDBCType.SMALLINT),
    INT(TTypeId.INT_TYPE, JDBCType.INTEGER),
    BIGINT(TTypeId.BIGINT_TYPE, JDBCType.BIGINT),
    FLOAT(TTypeId.FLOAT_TYPE, JDBCType.FLOAT),
    DOUBLE(TTypeId.DOUBLE_TYPE, JDBCType.DOUBLE),
    DECIMAL(TTypeId.DECIMAL_TYPE, JDBCType.DECIMAL),
    STRING(TTypeId.STRING_TYPE, JDBCType.VARCHAR),
    VARCHAR(TTypeId.VARCHAR_TYPE, JDBCType.VARCHAR),
    CHAR(TTypeId.CHAR_TYPE, JDBCType.CHAR),
    BINARY(TTypeId.BINARY_TYPE, JDBCType.BINARY),
    DATE(TTypeId.DATE_TYPE, JDBCType.DATE),
    TIMESTAMP(TTypeId.TIMESTAMP_TYPE, JDBCType.TIMESTAMP),
    TIMESTAMP_NTZ(TTypeId.TIMESTAMP_TYPE, JDBCType.TIMESTAMP),
    YEAR_MONTH(TTypeId.INTERVAL_YEAR_MONTH_TYPE, JDBCType.OTHER),
    DAY_TIME(TTypeId.INTERVAL_DAY_TIME_TYPE, JDBCType.OTHER),
    ARRAY(TTypeId.ARRAY_TYPE, JDBCType.ARRAY),
    MAP(TTypeId.MAP_TYPE, JDBCType.JAVA_OBJECT),
    STRUCT(TTypeId.STRUCT_TYPE, JDBCType.STRUCT),
    VARIANT(TTypeId.STRING_TYPE, JDBCType.VARCHAR),
    VOID(TTypeId.NULL_TYPE, JDBCType.NULL),
    /** The protocol has no such type, so a value is the text that it has over HTTP. */
    OTHER(TTypeId.STRING_TYPE, JDBCType.VARCHAR);

    private final TTypeId id;
    private final JDBCType jdbc;

    Kind(TTypeId id, JDBCType jdbc) {
      this.id = id;
      this.jdbc = jdbc;
    }

    /** The constant of {@link java.sql.Types}. */
    public int jdbc() {
      return jdbc.getVendorTypeNumber();
    }
  }

  /** Takes Spark's DDL spelling. */
  public static ColumnType parse(String ddl) {
    return TypeParser.parse(ddl);
  }

  static ColumnType of(Kind kind, ColumnType... children) {
    return new ColumnType(kind, 0, 0, List.of(children));
  }

  /** Clients read only a primitive entry, also for nested types. */
  TTypeDesc describe() {
    TPrimitiveTypeEntry entry = new TPrimitiveTypeEntry(kind.id);
    if (kind == Kind.DECIMAL) {
      entry.setTypeQualifiers(
          new TTypeQualifiers(
              Map.of(
                  TCLIServiceConstants.PRECISION,
                  TTypeQualifierValue.i32Value(precision),
                  TCLIServiceConstants.SCALE,
                  TTypeQualifierValue.i32Value(scale))));
    } else if (kind == Kind.VARCHAR || kind == Kind.CHAR) {
      entry.setTypeQualifiers(
          new TTypeQualifiers(
              Map.of(
                  TCLIServiceConstants.CHARACTER_MAXIMUM_LENGTH,
                  TTypeQualifierValue.i32Value(precision))));
    }
    return new TTypeDesc(List.of(TTypeEntry.primitiveEntry(entry)));
  }
}
