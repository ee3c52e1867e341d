package io.junction.service.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.NumericNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.junction.commit.SqlTypes;
import io.junction.contract.FileOptions;
import io.junction.contract.Json;
import io.junction.service.dataset.ColumnNames;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Checks a file's values against their columns' types, and gives each as Iceberg's generic Java
 * type. A variant stays JSON. Equal values come out equal.
 */
final class Values {
  private static final Set<String> NULL_WORDS =
      Set.of("null", "\\n", "na", "n/a", "#n/a", "none", "nan", "-");
  private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[+-]?inf(inity)?");
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private final Numbers numbers;
  private final Dates dates;
  private final Binaries binaries;

  /** By the id of the field that holds the struct. */
  private final Map<Integer, ColumnNames> structs = new HashMap<>();

  private long line;

  Values(FileOptions options, FileOptions.Format format) {
    numbers = new Numbers(options.decimal());
    dates = new Dates(options.dates());
    binaries = new Binaries(options.binary(), format);
  }

  @Nullable Object read(JsonNode given, Types.NestedField column, long onLine) {
    line = onLine;
    return field(given, column);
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

  /** Whether exports write it for a missing value. */
  static boolean isNullWord(String text) {
    return NULL_WORDS.contains(text.toLowerCase(Locale.ROOT));
  }

  static boolean isNotFinite(String text) {
    return !text.isEmpty()
        && Character.isLetter(text.charAt(text.length() - 1))
        && NOT_FINITE.matcher(text).matches();
  }

  /** Without the spaces around it, of any kind. */
  static String trimmed(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isSpace(text.charAt(start))) {
      start++;
    }
    while (end > start && isSpace(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  /** What \h and \s match in a regular expression. */
  private static boolean isSpace(char c) {
    return c <= '~'
        ? c == ' ' || (c >= '\t' && c <= '\r')
        : Character.getType(c) == Character.SPACE_SEPARATOR || c == 0x180E;
  }

  private @Nullable Object field(JsonNode given, Types.NestedField field) {
    Type type = field.type();
    if (given instanceof BinaryNode bytes && !CellTexts.isBinary(type)) {
      return field(TextNode.valueOf(text(bytes)), field);
    }
    boolean blank =
        given.isTextual()
            && type.typeId() != Type.TypeID.STRING
            && !CellTexts.isBinary(type)
            && !type.isVariantType()
            && trimmed(given.textValue()).isEmpty();
    if (!given.isNull() && !blank) {
      return value(given, field);
    } else if (field.isRequired()) {
      throw new BadValue(
          "leaves " + BadValue.shown(field.name()) + " without a value, and that is NOT NULL.");
    }
    return null;
  }

  private Object value(JsonNode given, Types.NestedField field) {
    Type type = field.type();
    return switch (type.typeId()) {
      case VARIANT -> variant(given);
      case LIST -> list(given, type.asListType());
      case MAP -> map(given, type.asMapType());
      case STRUCT -> struct(given, field.fieldId(), type.asStructType());
      default -> primitive(given, field);
    };
  }

  private static JsonNode variant(JsonNode given) {
    requireUnicode(Json.write(given));
    return given;
  }

  private List<@Nullable Object> list(JsonNode given, Types.ListType type) {
    if (!given.isArray()) {
      throw notJsonOf(type);
    }
    List<@Nullable Object> list = new ArrayList<>(given.size());
    given.forEach(element -> list.add(field(element, type.fields().get(0))));
    return list;
  }

  /** From an object, or from the list of keys and values that queries answer with. */
  private Map<Object, @Nullable Object> map(JsonNode given, Types.MapType type) {
    if (!type.keyType().isPrimitiveType() || CellTexts.isBinary(type.keyType())) {
      throw new BadValue("has keys of a type that only SQL can write.");
    }
    Map<Object, @Nullable Object> map = new LinkedHashMap<>();
    BiConsumer<JsonNode, JsonNode> put =
        (key, value) -> {
          int before = map.size();
          map.put(
              requireNonNull(field(key, type.fields().get(0))), field(value, type.fields().get(1)));
          if (map.size() == before) {
            throw new BadValue("has the key " + BadValue.shown(key.asText()) + " twice.");
          }
        };
    if (given.isObject()) {
      given.forEachEntry((key, value) -> put.accept(TextNode.valueOf(key), value));
    } else if (given.isArray()
        && given.valueStream().allMatch(e -> e.size() == 2 && e.has("key") && e.has("value"))) {
      given.forEach(entry -> put.accept(entry.path("key"), entry.path("value")));
    } else {
      throw notJsonOf(type);
    }
    return map;
  }

  private GenericRecord struct(JsonNode given, int id, Types.StructType type) {
    if (!given.isObject()) {
      throw notJsonOf(type);
    }
    ColumnNames names = structs.computeIfAbsent(id, first -> new ColumnNames(type));
    GenericRecord struct = GenericRecord.create(type);
    Set<String> named = new HashSet<>();
    given.forEachEntry(
        (name, value) -> {
          Types.NestedField field =
              names
                  .find(name)
                  .orElseThrow(() -> new BadValue("does not fit: " + names.unknown(name)));
          struct.setField(field.name(), field(value, field));
          if (!named.add(field.name())) {
            throw new BadValue("has the field " + BadValue.shown(field.name()) + " twice.");
          }
        });
    for (Types.NestedField field : type.fields()) {
      if (!named.contains(field.name())) {
        struct.setField(field.name(), field(NullNode.getInstance(), field));
      }
    }
    return struct;
  }

  private static BadValue notJsonOf(Type type) {
    return new BadValue("is not JSON of the type " + SqlTypes.ddl(type) + ".");
  }

  private Object primitive(JsonNode given, Types.NestedField field) {
    Type type = field.type();
    if (given.isContainerNode()) {
      throw new BadValue("is not of the type " + SqlTypes.ddl(type) + ".");
    }
    return switch (type.typeId()) {
      case STRING -> string(given.asText());
      case BOOLEAN -> flag(bare(given));
      case INTEGER, LONG -> whole(given, type);
      case FLOAT, DOUBLE -> floating(given, type);
      case DECIMAL -> decimal(given, (Types.DecimalType) type);
      case DATE -> date(dates.read(bare(given)));
      case TIMESTAMP -> timestamp(dates.read(bare(given)), (Types.TimestampType) type);
      case UUID -> uuid(bare(given));
      case BINARY, FIXED -> binary(given, field);
      default -> throw new BadValue("is for the type " + type + ", which Spark cannot write.");
    };
  }

  private static String bare(JsonNode given) {
    return trimmed(given.asText());
  }

  private static String string(String text) {
    requireUnicode(text);
    return text;
  }

  /** Older writers of Parquet do not mark their strings as such. */
  private static String text(BinaryNode bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.binaryValue())).toString();
    } catch (CharacterCodingException e) {
      throw new BadValue("is the Base64 of bytes that are not text in UTF-8.", e);
    }
  }

  private static void requireUnicode(String text) {
    int at = 0;
    while (at < text.length()) {
      int c = text.codePointAt(at);
      if (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE) {
        throw new BadValue("holds half of a surrogate pair, so it is not Unicode.");
      }
      at += Character.charCount(c);
    }
  }

  private static boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "1" -> true;
      case "false", "f", "no", "n", "0" -> false;
      default -> throw new BadValue("is not true, false, yes, no, 1 or 0.");
    };
  }

  private BigDecimal number(JsonNode given, int places) {
    if (given instanceof NumericNode numeric && numeric.isNaN()) {
      throw new BadValue("is not a finite number.");
    }
    return given.isNumber() ? given.decimalValue() : numbers.read(bare(given), places, line);
  }

  private Object whole(JsonNode given, Type type) {
    BigDecimal number = number(given, 0);
    if (given.isTextual() && number.scale() < 0) {
      throw new BadValue(
          "may have lost digits, as a spreadsheet shortens long numbers. Write it in full.");
    }
    try {
      if (type.typeId() == Type.TypeID.LONG) {
        return number.longValueExact();
      }
      return number.intValueExact();
    } catch (ArithmeticException e) {
      throw new BadValue("is not a whole number in the range of " + SqlTypes.ddl(type) + ".", e);
    }
  }

  private Object floating(JsonNode given, Type type) {
    boolean single = type.typeId() == Type.TypeID.FLOAT;
    String text = given.isNumber() ? "" : bare(given);
    double value;
    if (given.isFloat() || (given.isDouble() && (!single || !isFiniteNonZero(given)))) {
      // A BigDecimal has no NaN, infinity or negative zero.
      value = given.doubleValue();
    } else if (isNotFinite(text)) {
      double infinity = text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      value = text.equalsIgnoreCase("nan") ? Double.NaN : infinity;
    } else {
      BigDecimal number = number(given, Integer.MAX_VALUE);
      value = single ? number.floatValue() : number.doubleValue();
      if (Double.isInfinite(value) || (value == 0 && number.signum() != 0)) {
        throw new BadValue("is outside the range of " + SqlTypes.ddl(type) + ".");
      }
    }
    if (single) {
      return (float) value;
    }
    return value;
  }

  private static boolean isFiniteNonZero(JsonNode number) {
    return Double.isFinite(number.doubleValue()) && number.doubleValue() != 0;
  }

  private BigDecimal decimal(JsonNode given, Types.DecimalType type) {
    BigDecimal written = number(given, type.scale());
    BigDecimal number = written.scale() > type.scale() ? written.stripTrailingZeros() : written;
    if (number.scale() > type.scale()) {
      throw new BadValue(
          "has more decimal places than " + SqlTypes.ddl(type) + " holds. Round it first.");
    } else if (number.signum() != 0
        && (long) number.precision() - number.scale() > type.precision() - type.scale()) {
      throw new BadValue("is outside the range of " + SqlTypes.ddl(type) + ".");
    }
    return number.setScale(type.scale(), RoundingMode.UNNECESSARY);
  }

  private static LocalDate date(Dates.Moment moment) {
    if (!moment.local().toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw new BadValue("has a time of day, which a DATE cannot hold.");
    }
    return moment.local().toLocalDate();
  }

  private static Object timestamp(Dates.Moment moment, Types.TimestampType type) {
    if (type.shouldAdjustToUTC()) {
      return moment
          .local()
          .atOffset(requireNonNullElse(moment.offset(), ZoneOffset.UTC))
          .withOffsetSameInstant(ZoneOffset.UTC);
    } else if (moment.offset() != null) {
      throw new BadValue("has a time zone, which a TIMESTAMP_NTZ cannot hold.");
    }
    return moment.local();
  }

  private static UUID uuid(String text) {
    if (!UUID_TEXT.matcher(text).matches()) {
      throw new BadValue("is not a UUID.");
    }
    return UUID.fromString(text);
  }

  private Object binary(JsonNode given, Types.NestedField field) {
    byte[] bytes =
        given instanceof BinaryNode raw
            ? raw.binaryValue()
            : binaries.read(bare(given), field, line);
    if (!(field.type() instanceof Types.FixedType fixed)) {
      return ByteBuffer.wrap(bytes);
    } else if (fixed.length() != bytes.length) {
      throw new BadValue("is not " + fixed.length() + " bytes long." + binaries.advice());
    }
    return bytes;
  }
}
