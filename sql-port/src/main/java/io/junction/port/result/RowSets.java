package io.junction.port.result;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.service.result.ColumnType;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.hive.service.rpc.thrift.TBinaryColumn;
import org.apache.hive.service.rpc.thrift.TBoolColumn;
import org.apache.hive.service.rpc.thrift.TByteColumn;
import org.apache.hive.service.rpc.thrift.TColumn;
import org.apache.hive.service.rpc.thrift.TColumnDesc;
import org.apache.hive.service.rpc.thrift.TDoubleColumn;
import org.apache.hive.service.rpc.thrift.TI16Column;
import org.apache.hive.service.rpc.thrift.TI32Column;
import org.apache.hive.service.rpc.thrift.TI64Column;
import org.apache.hive.service.rpc.thrift.TRowSet;
import org.apache.hive.service.rpc.thrift.TStringColumn;
import org.apache.hive.service.rpc.thrift.TTableSchema;

/** Puts the rows of one result into the protocol's columns. */
public final class RowSets {
  private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

  private final List<QueryResult.Column> columns;
  private final List<ColumnType> types;
  private final ValueTexts texts;

  /** Timestamps are shown in the zone. */
  public RowSets(List<QueryResult.Column> columns, ZoneId zone) {
    this.columns = columns;
    this.types = columns.stream().map(column -> ColumnType.parse(column.type())).toList();
    this.texts = new ValueTexts(zone);
  }

  public TTableSchema schema() {
    return new TTableSchema(
        IntStream.range(0, types.size())
            .mapToObj(
                i -> new TColumnDesc(columns.get(i).name(), WireType.describe(types.get(i)), i + 1))
            .toList());
  }

  /** Takes the number of rows that came before these. */
  public TRowSet of(long offset, List<List<JsonNode>> rows) {
    if (types.isEmpty() && !rows.isEmpty()) {
      throw JunctionException.invalid(
          "The result has rows but no columns, which this protocol cannot carry. Select a column.");
    }
    TRowSet set = new TRowSet(offset, List.of());
    set.setColumns(
        IntStream.range(0, types.size())
            .mapToObj(i -> column(types.get(i), rows.stream().map(row -> row.get(i)).toList()))
            .toList());
    return set;
  }

  private TColumn column(ColumnType type, List<JsonNode> values) {
    BitSet bits = new BitSet();
    IntStream.range(0, values.size()).filter(i -> values.get(i).isNull()).forEach(bits::set);
    ByteBuffer nulls = ByteBuffer.wrap(bits.toByteArray());
    return switch (type.kind()) {
      case BOOLEAN ->
          TColumn.boolVal(new TBoolColumn(each(values, false, JsonNode::booleanValue), nulls));
      case TINYINT ->
          TColumn.byteVal(new TByteColumn(each(values, (byte) 0, v -> (byte) v.intValue()), nulls));
      case SMALLINT ->
          TColumn.i16Val(new TI16Column(each(values, (short) 0, JsonNode::shortValue), nulls));
      case INT -> TColumn.i32Val(new TI32Column(each(values, 0, JsonNode::intValue), nulls));
      case BIGINT ->
          TColumn.i64Val(new TI64Column(each(values, 0L, v -> Long.valueOf(v.asText())), nulls));
      case FLOAT, DOUBLE ->
          TColumn.doubleVal(
              new TDoubleColumn(each(values, 0.0, v -> Double.valueOf(v.asText())), nulls));
      case BINARY ->
          TColumn.binaryVal(new TBinaryColumn(each(values, NO_BYTES, RowSets::bytes), nulls));
      default ->
          TColumn.stringVal(new TStringColumn(each(values, "", v -> texts.of(type, v)), nulls));
    };
  }

  private static ByteBuffer bytes(JsonNode base64) {
    return ByteBuffer.wrap(Base64.getDecoder().decode(base64.asText()));
  }

  /** A null takes a place too, which the filler gets. */
  private static <T> List<T> each(List<JsonNode> values, T filler, Function<JsonNode, T> read) {
    return values.stream().map(value -> value.isNull() ? filler : read.apply(value)).toList();
  }
}
