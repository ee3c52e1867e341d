package io.junction.service.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.commit.SqlTypes;
import io.junction.contract.Json;
import io.junction.contract.ResultValues;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;
import org.jspecify.annotations.Nullable;

/** Iceberg's values as JSON, in the forms that a query's result has. */
public final class RowJson {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private RowJson() {}

  public static JsonNode of(Type type, @Nullable Object value) {
    if (value == null) {
      return JSON.nullNode();
    }
    return switch (type.typeId()) {
      case STRUCT -> struct(type.asStructType(), (Record) value);
      case LIST ->
          JSON.arrayNode()
              .addAll(
                  ((List<?>) value)
                      .stream().map(e -> of(type.asListType().elementType(), e)).toList());
      case MAP -> map(type.asMapType(), (Map<?, ?>) value);
      // A load holds a variant as JSON.
      case VARIANT ->
          JSON.textNode(
              Json.write(value instanceof Variant stored ? variant(stored.value()) : value));
      case LONG -> JSON.textNode(value.toString());
      case DECIMAL -> JSON.textNode(((BigDecimal) value).toPlainString());
      default -> leaf(value);
    };
  }

  private static JsonNode leaf(Object value) {
    if (value instanceof Boolean truth) {
      return JSON.booleanNode(truth);
    } else if (value instanceof Number number
        && (number instanceof BigDecimal || Double.isFinite(number.doubleValue()))) {
      return ResultValues.number(number);
    } else if (value instanceof ByteBuffer binary) {
      return leaf(ByteBuffers.toByteArray(binary));
    } else if (value instanceof byte[] bytes) {
      return JSON.textNode(Base64.getEncoder().encodeToString(bytes));
    } else if (value instanceof OffsetDateTime time) {
      return JSON.textNode(time.toInstant().toString());
    } else if (value instanceof LocalDateTime time) {
      return JSON.textNode(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time));
    } else if (value instanceof LocalTime time) {
      return JSON.textNode(DateTimeFormatter.ISO_LOCAL_TIME.format(time));
    }
    return JSON.textNode(value.toString());
  }

  private static JsonNode struct(Types.StructType type, Record struct) {
    ObjectNode object = JSON.objectNode();
    for (int i = 0; i < type.fields().size(); i++) {
      NestedField field = type.fields().get(i);
      object.set(field.name(), of(field.type(), struct.get(i)));
    }
    return object;
  }

  /** An object when the keys are strings, else a list of objects with a key and a value. */
  private static JsonNode map(Types.MapType type, Map<?, ?> map) {
    if (SqlTypes.ddl(type.keyType()).equals("STRING")) {
      ObjectNode object = JSON.objectNode();
      map.forEach((key, value) -> object.set(key.toString(), of(type.valueType(), value)));
      return object;
    }
    ArrayNode entries = JSON.arrayNode();
    map.forEach(
        (key, value) ->
            entries
                .addObject()
                .<ObjectNode>set("key", of(type.keyType(), key))
                .set("value", of(type.valueType(), value)));
    return entries;
  }

  private static JsonNode variant(VariantValue value) {
    return switch (value.type()) {
      case NULL -> JSON.nullNode();
      case OBJECT -> {
        ObjectNode object = JSON.objectNode();
        value
            .asObject()
            .fieldNames()
            .forEach(name -> object.set(name, variant(value.asObject().get(name))));
        yield object;
      }
      case ARRAY ->
          JSON.arrayNode()
              .addAll(
                  IntStream.range(0, value.asArray().numElements())
                      .mapToObj(i -> variant(value.asArray().get(i)))
                      .toList());
      case DATE -> leaf(DateTimeUtil.dateFromDays((Integer) value.asPrimitive().get()));
      case TIME -> leaf(DateTimeUtil.timeFromMicros(ticks(value)));
      case TIMESTAMPTZ -> leaf(DateTimeUtil.timestamptzFromMicros(ticks(value)));
      case TIMESTAMPNTZ -> leaf(DateTimeUtil.timestampFromMicros(ticks(value)));
      case TIMESTAMPTZ_NANOS -> leaf(DateTimeUtil.timestamptzFromNanos(ticks(value)));
      case TIMESTAMPNTZ_NANOS -> leaf(DateTimeUtil.timestampFromNanos(ticks(value)));
      default -> leaf(value.asPrimitive().get());
    };
  }

  private static long ticks(VariantValue time) {
    return (Long) time.asPrimitive().get();
  }
}
