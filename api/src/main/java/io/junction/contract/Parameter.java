package io.junction.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The value of one parameter marker. It is kept as text so that no digit is lost on the way.
 *
 * @param type a SQL type name such as {@code DATE} or {@code DECIMAL(10,2)}
 * @param value null for SQL NULL, and for a list
 * @param items only of a list: its values, none of which is a list
 */
public record Parameter(
    String type,
    @Nullable String value,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Parameter> items) {
  public static final Parameter NULL = new Parameter("NULL", null);

  public Parameter {
    items = items == null ? null : List.copyOf(items);
    if (items != null && items.stream().anyMatch(item -> item.items() != null)) {
      throw JunctionException.invalid("A list parameter holds single values, not further lists.");
    }
  }

  public Parameter(String type, @Nullable String value) {
    this(type, value, null);
  }

  /**
   * The parameter for a Java string, number, boolean, date, time, byte array or null, or for a
   * collection of those.
   */
  public static Parameter of(@Nullable Object value) {
    if (value == null) {
      return NULL;
    } else if (value instanceof Parameter parameter) {
      return parameter;
    } else if (value instanceof Collection<?> values) {
      return new Parameter("LIST", null, values.stream().map(Parameter::of).toList());
    } else if (value instanceof byte[] bytes) {
      return new Parameter("BINARY", Base64.getEncoder().encodeToString(bytes));
    }
    // Java's clock has nanoseconds, and Spark keeps microseconds.
    Object kept =
        value instanceof Temporal time && time.isSupported(ChronoField.MICRO_OF_SECOND)
            ? time.with(ChronoField.MICRO_OF_SECOND, time.get(ChronoField.MICRO_OF_SECOND))
            : value;
    return new Parameter(typeOf(value), kept.toString());
  }

  private static String typeOf(Object value) {
    if (value instanceof String || value instanceof UUID) {
      return "STRING";
    } else if (value instanceof Boolean) {
      return "BOOLEAN";
    } else if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return "INT";
    } else if (value instanceof Long) {
      return "BIGINT";
    } else if (value instanceof BigDecimal || value instanceof BigInteger) {
      return "DECIMAL";
    } else if (value instanceof Double) {
      return "DOUBLE";
    } else if (value instanceof Float) {
      return "FLOAT";
    } else if (value instanceof LocalDate) {
      return "DATE";
    } else if (value instanceof Instant || value instanceof OffsetDateTime) {
      return "TIMESTAMP";
    } else if (value instanceof LocalDateTime) {
      return "TIMESTAMP_NTZ";
    }
    throw JunctionException.invalid(
        "A "
            + value.getClass().getName()
            + " cannot be a parameter. Pass a string, number, boolean, date, time or byte array, or a collection of those.");
  }

  /** What it counts for in a request's size. */
  long bytes() {
    return items != null
        ? items.stream().mapToLong(Parameter::bytes).sum()
        : (long) type.length() + String.valueOf(value).getBytes(UTF_8).length;
  }

  Object toJson() {
    return items != null ? items : this;
  }

  /** Reads a JSON scalar, an object with {@code type} and {@code value}, or a list of those. */
  public static Parameter fromJson(JsonNode node) {
    if (node.isNull()) {
      return NULL;
    } else if (node.isArray()) {
      return of(node.valueStream().map(Parameter::fromJson).toList());
    } else if (node.isNumber()) {
      return of(node.numberValue());
    } else if (node.isBoolean()) {
      return of(node.booleanValue());
    } else if (node.isTextual()) {
      return of(node.textValue());
    }
    JsonNode value = node.path("value");
    if (node.size() != 2 || !node.path("type").isTextual() || !value.isValueNode()) {
      throw JunctionException.invalid(
          "A parameter is a string, number, boolean or null, an object such as {\"type\": \"DATE\", \"value\": \"2026-01-31\"}, or a list of those.");
    }
    return new Parameter(
        node.path("type").asText().strip().toUpperCase(Locale.ROOT),
        value.isNull() ? null : value.asText());
  }
}
