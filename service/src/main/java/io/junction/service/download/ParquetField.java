package io.junction.service.download;

import static org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit.MICROS;
import static org.apache.parquet.schema.LogicalTypeAnnotation.dateType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.decimalType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.intType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.jsonType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.listType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.mapType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.stringType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timestampType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.junction.service.result.ColumnType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Base64;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.util.DecimalUtil;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/**
 * A column or a nested field in Parquet. Iceberg's writer would not do: it respells names such as
 * {@code count(1)}, and has no small integers.
 *
 * @param writer takes a stored value that is not NULL
 */
record ParquetField(Type type, BiConsumer<RecordConsumer, JsonNode> writer) {
  /** The columns of a result, or the fields of a struct. */
  static List<ParquetField> of(List<String> names, List<ColumnType> types) {
    List<String> unique = UniqueNames.of(names);
    return IntStream.range(0, types.size())
        .mapToObj(i -> new Slot(unique.get(i), Repetition.OPTIONAL).of(types.get(i)))
        .toList();
  }

  static Type[] types(List<ParquetField> fields) {
    return fields.stream().map(ParquetField::type).toArray(Type[]::new);
  }

  /** Writes the members of a row or a group. */
  static void write(RecordConsumer out, List<ParquetField> fields, List<JsonNode> values) {
    for (int i = 0; i < fields.size(); i++) {
      ParquetField field = fields.get(i);
      if (!values.get(i).isNull()) {
        out.startField(field.type().getName(), i);
        field.writer().accept(out, values.get(i));
        out.endField(field.type().getName(), i);
      }
    }
  }

  private static void writeGroup(
      RecordConsumer out, List<ParquetField> fields, List<JsonNode> values) {
    out.startGroup();
    write(out, fields, values);
    out.endGroup();
  }

  /** A map is stored as an object if its keys are strings, and else as a list of entries. */
  private static List<List<JsonNode>> entries(JsonNode map) {
    return map.isArray()
        ? map.valueStream().map(entry -> List.of(entry.path("key"), entry.path("value"))).toList()
        : map.propertyStream()
            .map(entry -> List.<JsonNode>of(TextNode.valueOf(entry.getKey()), entry.getValue()))
            .toList();
  }

  /** The place of a field whose type is yet to be given. */
  private record Slot(String name, Repetition repetition) {
    ParquetField of(ColumnType type) {
      return switch (type.kind()) {
        case BOOLEAN ->
            leaf(stored(PrimitiveTypeName.BOOLEAN), (out, v) -> out.addBoolean(v.booleanValue()));
        case TINYINT -> integer(8);
        case SMALLINT -> integer(16);
        case INT -> integer(32);
        case BIGINT ->
            leaf(
                stored(PrimitiveTypeName.INT64),
                (out, v) -> out.addLong(Long.parseLong(v.asText())));
        case FLOAT ->
            leaf(
                stored(PrimitiveTypeName.FLOAT),
                (out, v) -> out.addFloat(Float.parseFloat(v.asText())));
        case DOUBLE ->
            leaf(
                stored(PrimitiveTypeName.DOUBLE),
                (out, v) -> out.addDouble(Double.parseDouble(v.asText())));
        case DECIMAL -> decimal(type.precision(), type.scale());
        case BINARY -> bytes(stored(PrimitiveTypeName.BINARY), v -> Base64.getDecoder().decode(v));
        case DATE ->
            leaf(
                stored(PrimitiveTypeName.INT32).as(dateType()),
                (out, v) -> out.addInteger(DateTimeUtil.daysFromDate(LocalDate.parse(v.asText()))));
        case TIMESTAMP ->
            leaf(
                stored(PrimitiveTypeName.INT64).as(timestampType(true, MICROS)),
                (out, v) -> out.addLong(DateTimeUtil.microsFromInstant(Instant.parse(v.asText()))));
        case TIMESTAMP_NTZ ->
            leaf(
                stored(PrimitiveTypeName.INT64).as(timestampType(false, MICROS)),
                (out, v) ->
                    out.addLong(DateTimeUtil.microsFromTimestamp(LocalDateTime.parse(v.asText()))));
        case ARRAY -> list(type.children().get(0));
        case MAP -> map(type.children().get(0), type.children().get(1));
        // Parquet has no group without fields.
        case STRUCT -> type.children().isEmpty() ? text(jsonType()) : struct(type);
        case VARIANT -> text(jsonType());
        // Parquet's own interval has no sign, and no microseconds.
        case STRING, VARCHAR, CHAR, YEAR_MONTH, DAY_TIME, VOID, OTHER -> text(stringType());
      };
    }

    private ParquetField integer(int bits) {
      return leaf(
          stored(PrimitiveTypeName.INT32).as(intType(bits, true)),
          (out, v) -> out.addInteger(v.intValue()));
    }

    private ParquetField decimal(int precision, int scale) {
      int length = TypeUtil.decimalRequiredBytes(precision);
      return bytes(
          stored(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
              .length(length)
              .as(decimalType(scale, precision)),
          v ->
              DecimalUtil.toReusedFixLengthBytes(
                  precision, scale, new BigDecimal(v).setScale(scale), new byte[length]));
    }

    private ParquetField text(LogicalTypeAnnotation meaning) {
      return leaf(
          stored(PrimitiveTypeName.BINARY).as(meaning),
          (out, v) -> out.addBinary(Binary.fromString(Encoder.text(v))));
    }

    private ParquetField bytes(
        Types.PrimitiveBuilder<PrimitiveType> type, Function<String, byte[]> read) {
      return leaf(
          type, (out, v) -> out.addBinary(Binary.fromConstantByteArray(read.apply(v.asText()))));
    }

    private ParquetField struct(ColumnType type) {
      List<ParquetField> fields = ParquetField.of(type.names(), type.children());
      return new ParquetField(
          Types.buildGroup(repetition).addFields(types(fields)).named(name),
          (out, v) -> writeGroup(out, fields, v.valueStream().toList()));
    }

    private ParquetField list(ColumnType element) {
      return repeated(
          listType(),
          "list",
          List.of(new Slot("element", Repetition.OPTIONAL).of(element)),
          v -> v.valueStream().map(each -> List.<JsonNode>of(each)).toList());
    }

    private ParquetField map(ColumnType key, ColumnType value) {
      return repeated(
          mapType(),
          "key_value",
          List.of(
              new Slot("key", Repetition.REQUIRED).of(key),
              new Slot("value", Repetition.OPTIONAL).of(value)),
          ParquetField::entries);
    }

    private ParquetField repeated(
        LogicalTypeAnnotation meaning,
        String group,
        List<ParquetField> fields,
        Function<JsonNode, List<List<JsonNode>>> items) {
      Type item = Types.repeatedGroup().addFields(types(fields)).named(group);
      return new ParquetField(
          Types.buildGroup(repetition).as(meaning).addField(item).named(name),
          (out, v) -> {
            out.startGroup();
            if (!v.isEmpty()) {
              out.startField(group, 0);
              items.apply(v).forEach(values -> writeGroup(out, fields, values));
              out.endField(group, 0);
            }
            out.endGroup();
          });
    }

    private Types.PrimitiveBuilder<PrimitiveType> stored(PrimitiveTypeName physical) {
      return Types.primitive(physical, repetition);
    }

    private ParquetField leaf(
        Types.PrimitiveBuilder<PrimitiveType> type, BiConsumer<RecordConsumer, JsonNode> writer) {
      return new ParquetField(type.named(name), writer);
    }
  }
}
