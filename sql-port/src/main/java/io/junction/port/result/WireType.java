package io.junction.port.result;

import io.junction.service.result.ColumnType;
import io.junction.service.result.ColumnType.Kind;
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

/** A kind of type's name in the protocol and in JDBC. */
public record WireType(TTypeId id, JDBCType jdbcType) {
  /** The constant of {@link java.sql.Types}. */
  public static int jdbc(Kind kind) {
    return of(kind).jdbcType().getVendorTypeNumber();
  }

  /** Clients read only a primitive entry, also for nested types. */
  static TTypeDesc describe(ColumnType type) {
    Kind kind = type.kind();
    TPrimitiveTypeEntry entry = new TPrimitiveTypeEntry(of(kind).id());
    if (kind == Kind.DECIMAL) {
      entry.setTypeQualifiers(
          new TTypeQualifiers(
              Map.of(
                  TCLIServiceConstants.PRECISION,
                  TTypeQualifierValue.i32Value(type.precision()),
                  TCLIServiceConstants.SCALE,
                  TTypeQualifierValue.i32Value(type.scale()))));
    } else if (kind == Kind.VARCHAR || kind == Kind.CHAR) {
      entry.setTypeQualifiers(
          new TTypeQualifiers(
              Map.of(
                  TCLIServiceConstants.CHARACTER_MAXIMUM_LENGTH,
                  TTypeQualifierValue.i32Value(type.precision()))));
    }
    return new TTypeDesc(List.of(TTypeEntry.primitiveEntry(entry)));
  }

  private static WireType of(Kind kind) {
    return switch (kind) {
      case BOOLEAN -> new WireType(TTypeId.BOOLEAN_TYPE, JDBCType.BOOLEAN);
      case TINYINT -> new WireType(TTypeId.TINYINT_TYPE, JDBCType.TINYINT);
      case SMALLINT -> new WireType(TTypeId.SMALLINT_TYPE, JDBCType.SMALLINT);
      case INT -> new WireType(TTypeId.INT_TYPE, JDBCType.INTEGER);
      case BIGINT -> new WireType(TTypeId.BIGINT_TYPE, JDBCType.BIGINT);
      case FLOAT -> new WireType(TTypeId.FLOAT_TYPE, JDBCType.FLOAT);
      case DOUBLE -> new WireType(TTypeId.DOUBLE_TYPE, JDBCType.DOUBLE);
      case DECIMAL -> new WireType(TTypeId.DECIMAL_TYPE, JDBCType.DECIMAL);
      case STRING, VARIANT, OTHER -> new WireType(TTypeId.STRING_TYPE, JDBCType.VARCHAR);
      case VARCHAR -> new WireType(TTypeId.VARCHAR_TYPE, JDBCType.VARCHAR);
      case CHAR -> new WireType(TTypeId.CHAR_TYPE, JDBCType.CHAR);
      case BINARY -> new WireType(TTypeId.BINARY_TYPE, JDBCType.BINARY);
      case DATE -> new WireType(TTypeId.DATE_TYPE, JDBCType.DATE);
      case TIMESTAMP, TIMESTAMP_NTZ -> new WireType(TTypeId.TIMESTAMP_TYPE, JDBCType.TIMESTAMP);
      case YEAR_MONTH -> new WireType(TTypeId.INTERVAL_YEAR_MONTH_TYPE, JDBCType.OTHER);
      case DAY_TIME -> new WireType(TTypeId.INTERVAL_DAY_TIME_TYPE, JDBCType.OTHER);
      case ARRAY -> new WireType(TTypeId.ARRAY_TYPE, JDBCType.ARRAY);
      case MAP -> new WireType(TTypeId.MAP_TYPE, JDBCType.JAVA_OBJECT);
      case STRUCT -> new WireType(TTypeId.STRUCT_TYPE, JDBCType.STRUCT);
      case VOID -> new WireType(TTypeId.NULL_TYPE, JDBCType.NULL);
    };
  }
}
