package io.junction.service.load;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.commit.SqlTypes;
import io.junction.contract.FileOptions;
import io.junction.contract.Json;
import io.junction.service.dataset.ColumnNames;
import java.math.BigDecimal;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Checks a file's values against their columns' types, and gives each the one text from which Spark
 * casts it without loss. Equal values get equal texts.
 */
final class Values {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[+-]?inf(inity)?");
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern ENDS = Pattern.compile("^[\\h\\s]+|(?<![\\h\\s])[\\h\\s]+$");

  private final Numbers numbers;
  private final Dates dates;
  private final Binaries binaries;
  private final Map<Types.StructType, ColumnNames> structs = new HashMap<>();
  private long line;

  Values(FileOptions options, FileOptions.Format format) {
    numbers = new Numbers(options.decimal());
    dates = new Dates(options.dates());
    binaries = new Binaries(options.binary(), format);
  }

  /** The SQL that turns a staged cell into a value of the type. */
  static String expression(String cell, Type type) {
    if (type.isVariantType()) {
      return "parse_json(" + cell + ")";
    } else if (isBinary(type)) {
      return "unbase64(" + cell + ")";
    } else if (!type.isNestedType()) {
      return "CAST(" + cell + " AS " + SqlTypes.ddl(type) + ")";
    }
    String texts =
        SqlTypes.ddl(
            type, leaf -> isBinary(leaf) || leaf.isVariantType() ? SqlTypes.ddl(leaf) : "STRING");
    return "CAST(from_json(%s, '%s', map('mode', 'FAILFAST')) AS %s)"
        .formatted(cell, texts.replace("\\", "\\\\").replace("'", "\\'"), SqlTypes.ddl(type));
  }

  /** The text to stage, or null for NULL. */
  @Nullable String cell(JsonNode given, Types.NestedField column, long onLine) {
    line = onLine;
    JsonNode value = field(given, column);
    if (value.isNull()) {
      return null;
    }
    // The strings inside a variant have not been checked yet.
    return column.type().isPrimitiveType() ? value.textValue() : string(Json.write(value));
  }

  /**
   * Refuses a file whose values, now that all are known, could have meant something else.
   *
   * @param usual the decimal mark of most files of this kind, if they agree
   */
  void finish(FileOptions.@Nullable DecimalMark usual) {
    numbers.finish(usual, dates.sawPoints());
    binaries.finish();
  }

  /** Without the spaces around it, of any kind. */
  static String trimmed(String text) {
    boolean bare =
        text.isEmpty() || (isPlain(text.charAt(0)) && isPlain(text.charAt(text.length() - 1)));
    return bare ? text : ENDS.matcher(text).replaceAll("");
  }

  private static boolean isPlain(char c) {
    return c > ' ' && c <= '~';
  }

  private JsonNode field(JsonNode given, Types.NestedField field) {
    Type type = field.type();
    boolean blank =
        given.isTextual()
            && type.typeId() != Type.TypeID.STRING
            && !isBinary(type)
            && !type.isVariantType()
            && trimmed(given.textValue()).isEmpty();
    if (!given.isNull() && !blank) {
      return value(given, field);
    } else if (field.isRequired()) {
      throw new BadValue(
          "leaves " + BadValue.shown(field.name()) + " without a value, and that is NOT NULL.");
    }
    return NullNode.getInstance();
  }

  private JsonNode value(JsonNode given, Types.NestedField field) {
    Type type = field.type();
    return switch (type.typeId()) {
      case VARIANT -> given;
      case LIST -> list(given, type.asListType());
      case MAP -> map(given, type.asMapType());
      case STRUCT -> struct(given, type.asStructType());
      default -> JSON.textNode(primitive(given, field));
    };
  }

  private JsonNode list(JsonNode given, Types.ListType type) {
    if (!given.isArray()) {
      throw notJsonOf(type);
    }
    ArrayNode list = JSON.arrayNode();
    given.forEach(element -> list.add(field(element, type.fields().get(0))));
    return list;
  }

  /** From an object, or from the list of keys and values that queries answer with. */
  private JsonNode map(JsonNode given, Types.MapType type) {
    if (!type.keyType().isPrimitiveType() || isBinary(type.keyType())) {
      throw new BadValue("has keys of a type that only SQL can write.");
    }
    ObjectNode map = JSON.objectNode();
    BiConsumer<JsonNode, JsonNode> put =
        (key, value) -> {
          String name = field(key, type.fields().get(0)).textValue();
          if (map.replace(name, field(value, type.fields().get(1))) != null) {
            throw new BadValue("has the key " + BadValue.shown(key.asText()) + " twice.");
          }
        };
    if (given.isObject()) {
      given.forEachEntry((key, value) -> put.accept(JSON.textNode(key), value));
    } else if (given.isArray()
        && given.valueStream().allMatch(e -> e.size() == 2 && e.has("key") && e.has("value"))) {
      given.forEach(entry -> put.accept(entry.path("key"), entry.path("value")));
    } else {
      throw notJsonOf(type);
    }
    return map;
  }

  private JsonNode struct(JsonNode given, Types.StructType type) {
    if (!given.isObject()) {
      throw notJsonOf(type);
    }
    ColumnNames names = structs.computeIfAbsent(type, ColumnNames::new);
    ObjectNode struct = JSON.objectNode();
    given.forEachEntry(
        (name, value) -> {
          Types.NestedField field =
              names
                  .find(name)
                  .orElseThrow(() -> new BadValue("does not fit: " + names.unknown(name)));
          if (struct.replace(field.name(), field(value, field)) != null) {
            throw new BadValue("has the field " + BadValue.shown(field.name()) + " twice.");
          }
        });
    type.fields().stream()
        .filter(f -> !struct.has(f.name()))
        .forEach(f -> field(NullNode.getInstance(), f));
    return struct;
  }

  private static BadValue notJsonOf(Type type) {
    return new BadValue("is not JSON of the type " + SqlTypes.ddl(type) + ".");
  }

  private String primitive(JsonNode given, Types.NestedField field) {
    Type type = field.type();
    if (given.isContainerNode()) {
      throw new BadValue("is not of the type " + SqlTypes.ddl(type) + ".");
    }
    String text = given.asText();
    return switch (type.typeId()) {
      case STRING -> string(text);
      case BOOLEAN -> flag(trimmed(text));
      case INTEGER, LONG -> whole(given, type);
      case FLOAT, DOUBLE -> floating(given, type);
      case DECIMAL -> decimal(given, (Types.DecimalType) type);
      case DATE -> date(dates.read(trimmed(text)));
      case TIMESTAMP -> timestamp(dates.read(trimmed(text)), (Types.TimestampType) type);
      case UUID -> uuid(trimmed(text));
      case BINARY, FIXED -> binary(trimmed(text), field);
      default -> throw new BadValue("is for the type " + type + ", which Spark cannot write.");
    };
  }

  private static String string(String text) {
    if (text.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
      throw new BadValue("holds half of a surrogate pair, so it is not Unicode.");
    }
    return text;
  }

  private static String flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "1" -> "true";
      case "false", "f", "no", "n", "0" -> "false";
      default -> throw new BadValue("is not true, false, yes, no, 1 or 0.");
    };
  }

  private BigDecimal number(JsonNode given, int places) {
    return given.isNumber()
        ? given.decimalValue()
        : numbers.read(trimmed(given.asText()), places, line);
  }

  private String whole(JsonNode given, Type type) {
    BigDecimal number = number(given, 0);
    if (given.isTextual() && number.scale() < 0) {
      throw new BadValue(
          "may have lost digits, as a spreadsheet shortens long numbers. Write it in full.");
    }
    try {
      return Long.toString(
          type.typeId() == Type.TypeID.LONG ? number.longValueExact() : number.intValueExact());
    } catch (ArithmeticException e) {
      throw new BadValue("is not a whole number in the range of " + SqlTypes.ddl(type) + ".", e);
    }
  }

  private String floating(JsonNode given, Type type) {
    String text = trimmed(given.asText());
    if (NOT_FINITE.matcher(text).matches()) {
      return text.equalsIgnoreCase("nan") ? "NaN" : text.startsWith("-") ? "-Infinity" : "Infinity";
    }
    BigDecimal number = number(given, Integer.MAX_VALUE);
    boolean single = type.typeId() == Type.TypeID.FLOAT;
    double value = single ? number.floatValue() : number.doubleValue();
    if (Double.isInfinite(value) || (value == 0 && number.signum() != 0)) {
      throw new BadValue("is outside the range of " + SqlTypes.ddl(type) + ".");
    }
    return single ? Float.toString((float) value) : Double.toString(value);
  }

  private String decimal(JsonNode given, Types.DecimalType type) {
    BigDecimal number = number(given, type.scale()).stripTrailingZeros();
    if (number.scale() > type.scale()) {
      throw new BadValue(
          "has more decimal places than " + SqlTypes.ddl(type) + " holds. Round it first.");
    } else if (number.signum() != 0
        && (long) number.precision() - number.scale() > type.precision() - type.scale()) {
      throw new BadValue("is outside the range of " + SqlTypes.ddl(type) + ".");
    }
    return number.toPlainString();
  }

  private static String date(Dates.Moment moment) {
    if (!moment.local().toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw new BadValue("has a time of day, which a DATE cannot hold.");
    }
    return moment.local().toLocalDate().toString();
  }

  private static String timestamp(Dates.Moment moment, Types.TimestampType type) {
    if (type.shouldAdjustToUTC()) {
      return moment
          .local()
          .toInstant(requireNonNullElse(moment.offset(), ZoneOffset.UTC))
          .toString();
    } else if (moment.offset() != null) {
      throw new BadValue("has a time zone, which a TIMESTAMP_NTZ cannot hold.");
    }
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(moment.local());
  }

  private static String uuid(String text) {
    if (!UUID_TEXT.matcher(text).matches()) {
      throw new BadValue("is not a UUID.");
    }
    return text.toLowerCase(Locale.ROOT);
  }

  private String binary(String text, Types.NestedField field) {
    byte[] bytes = binaries.read(text, field, line);
    if (field.type() instanceof Types.FixedType fixed && fixed.length() != bytes.length) {
      throw new BadValue("is not " + fixed.length() + " bytes long." + binaries.advice());
    }
    return Base64.getEncoder().encodeToString(bytes);
  }

  private static boolean isBinary(Type type) {
    return type.typeId() == Type.TypeID.BINARY || type.typeId() == Type.TypeID.FIXED;
  }
}
