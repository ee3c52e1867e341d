package io.junction.engine.spark;

import static java.util.Objects.requireNonNull;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Parameter;
import io.junction.contract.Parameters;
import io.junction.contract.Text;
import io.junction.sql.SqlParser;
import io.junction.sql.facts.Argument;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.connect.proto.DataType;
import org.apache.spark.connect.proto.Expression;
import org.apache.spark.connect.proto.Expression.Literal;
import org.apache.spark.connect.proto.SQL;
import org.apache.spark.sql.connect.common.DataTypeProtoConverter;
import org.apache.spark.sql.types.DataTypes;
import org.sparkproject.com.google.protobuf.ByteString;

/** Turns parameters into Spark's typed literals. A value never becomes SQL text here. */
public final class Literals {
  private static final int MAX_DIGITS = 38;
  private static final Pattern DECIMAL =
      Pattern.compile("DECIMAL\\s*\\(\\s*(\\d{1,2})\\s*(?:,\\s*(\\d{1,2})\\s*)?\\)");
  private static final String TYPES =
      "STRING, BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL, DECIMAL(p,s), DATE, TIMESTAMP, TIMESTAMP_NTZ and BINARY";

  private Literals() {}

  /** A statement still without its text. Refuses a value that is not of its type. */
  static SQL.Builder bind(Parameters parameters) {
    SQL.Builder sql = SQL.newBuilder();
    Map<String, List<String>> lists = ListItems.names(parameters);
    parameters.named().forEach((name, value) -> bind(sql, name, ":" + name, value, lists));
    for (int i = 0; i < parameters.positional().size(); i++) {
      // Spark Connect scrambles five or more positional arguments, so the markers are named.
      String name = SqlParser.positionalName(i);
      bind(sql, name, "number " + (i + 1), parameters.positional().get(i), lists);
    }
    return sql;
  }

  private static void bind(
      SQL.Builder sql,
      String name,
      String label,
      Parameter parameter,
      Map<String, List<String>> lists) {
    List<Parameter> items = parameter.items();
    if (items == null) {
      sql.putNamedArguments(name, expression(label, parameter));
      return;
    }
    List<String> names = requireNonNull(lists.get(name));
    for (int i = 0; i < items.size(); i++) {
      sql.putNamedArguments(
          names.get(i), expression(label + ", item " + (i + 1) + ",", items.get(i)));
    }
  }

  static Parameters inZone(Parameters parameters, ZoneId zone) {
    if (zone.normalized().equals(ZoneOffset.UTC)) {
      return parameters;
    }
    SortedMap<String, Parameter> named = new TreeMap<>(parameters.named());
    named.replaceAll((name, value) -> inZone(value, zone));
    return new Parameters(
        named, parameters.positional().stream().map(value -> inZone(value, zone)).toList());
  }

  private static Parameter inZone(Parameter parameter, ZoneId zone) {
    List<Parameter> items = parameter.items();
    if (items != null) {
      return Parameter.of(items.stream().map(item -> inZone(item, zone)).toList());
    } else if (parameter.value() == null || !parameter.type().equalsIgnoreCase("TIMESTAMP")) {
      return parameter;
    }
    ZonedDateTime time = instant(parameter.value(), zone).atZone(zone);
    // Spark pastes a value into the text as a local time, and would read the earlier one.
    if (!time.equals(time.withEarlierOffsetAtOverlap())) {
      throw JunctionException.invalid(
          "The parameter value %s is in an hour that %s has twice. Pass it as a STRING, and CAST it to TIMESTAMP."
              .formatted(time.toOffsetDateTime(), zone));
    }
    return new Parameter(parameter.type(), time.toInstant().toString());
  }

  /** The same values, for the evaluation in the worker. */
  public static Map<String, Argument> arguments(Parameters parameters) {
    Map<String, Argument> arguments = new HashMap<>();
    bind(parameters)
        .getNamedArgumentsMap()
        .forEach((name, value) -> arguments.put(name, argument(value.getLiteral())));
    return arguments;
  }

  private static Argument argument(Literal literal) {
    return switch (literal.getLiteralTypeCase()) {
      case NULL ->
          new Argument(DataTypeProtoConverter.toCatalystType(literal.getNull()).typeName(), null);
      case STRING -> new Argument("string", literal.getString());
      case BOOLEAN -> new Argument("boolean", literal.getBoolean());
      case BYTE -> new Argument("byte", (byte) literal.getByte());
      case SHORT -> new Argument("short", (short) literal.getShort());
      case INTEGER -> new Argument("integer", literal.getInteger());
      case LONG -> new Argument("long", literal.getLong());
      case FLOAT -> new Argument("float", literal.getFloat());
      case DOUBLE -> new Argument("double", literal.getDouble());
      case DATE -> new Argument("date", literal.getDate());
      case TIMESTAMP -> new Argument("timestamp", literal.getTimestamp());
      case TIMESTAMP_NTZ -> new Argument("timestamp_ntz", literal.getTimestampNtz());
      case BINARY -> new Argument("binary", literal.getBinary().toByteArray());
      case DECIMAL -> {
        Literal.Decimal decimal = literal.getDecimal();
        yield new Argument(
            "decimal(" + decimal.getPrecision() + "," + decimal.getScale() + ")",
            new BigDecimal(decimal.getValue()));
      }
      default ->
          throw new IllegalArgumentException("No parameter is a " + literal.getLiteralTypeCase());
    };
  }

  private static Expression expression(String label, Parameter parameter) {
    String value = parameter.value();
    try {
      String type = parameter.type().toUpperCase(Locale.ROOT);
      Literal.Builder literal =
          value == null ? Literal.newBuilder().setNull(typeOfNull(type)) : literal(type, value);
      return Expression.newBuilder().setLiteral(literal).build();
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      String why =
          e instanceof NumberFormatException
              ? "\"%s\" is not a number that this type can hold."
                  .formatted(Text.shorten(String.valueOf(value), 100))
              : String.valueOf(e.getMessage());
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "The parameter %s is not a valid %s: %s"
              .formatted(
                  Text.shorten(label, 100),
                  Text.shorten(parameter.type(), 40),
                  Text.shorten(why, 200)),
          e);
    }
  }

  private static Literal.Builder literal(String type, String value) {
    Literal.Builder literal = Literal.newBuilder();
    return switch (type) {
      case "STRING" -> literal.setString(wellFormed(value));
      case "BOOLEAN" -> literal.setBoolean(bool(value));
      case "TINYINT" -> literal.setByte(Byte.parseByte(value));
      case "SMALLINT" -> literal.setShort(Short.parseShort(value));
      case "INT", "INTEGER" -> literal.setInteger(Integer.parseInt(value));
      case "BIGINT", "LONG" -> literal.setLong(Long.parseLong(value));
      case "FLOAT" -> literal.setFloat((float) inRange(Float.parseFloat(value), value));
      case "DOUBLE" -> literal.setDouble(inRange(Double.parseDouble(value), value));
      case "DATE" -> literal.setDate(Math.toIntExact(LocalDate.parse(value).toEpochDay()));
      case "TIMESTAMP" -> literal.setTimestamp(micros(instant(value, ZoneOffset.UTC)));
      case "TIMESTAMP_NTZ" ->
          literal.setTimestampNtz(
              micros(LocalDateTime.parse(value.replace(' ', 'T')).toInstant(ZoneOffset.UTC)));
      case "BINARY" -> literal.setBinary(ByteString.copyFrom(Base64.getDecoder().decode(value)));
      default -> literal.setDecimal(decimal(type, value));
    };
  }

  private static DataType typeOfNull(String type) {
    return DataTypeProtoConverter.toConnectProtoType(
        switch (type) {
          case "NULL" -> DataTypes.NullType;
          case "STRING" -> DataTypes.StringType;
          case "BOOLEAN" -> DataTypes.BooleanType;
          case "TINYINT" -> DataTypes.ByteType;
          case "SMALLINT" -> DataTypes.ShortType;
          case "INT", "INTEGER" -> DataTypes.IntegerType;
          case "BIGINT", "LONG" -> DataTypes.LongType;
          case "FLOAT" -> DataTypes.FloatType;
          case "DOUBLE" -> DataTypes.DoubleType;
          case "DATE" -> DataTypes.DateType;
          case "TIMESTAMP" -> DataTypes.TimestampType;
          case "TIMESTAMP_NTZ" -> DataTypes.TimestampNTZType;
          case "BINARY" -> DataTypes.BinaryType;
          default -> {
            Literal.Decimal.Builder zero = decimal(type, "0");
            yield DataTypes.createDecimalType(zero.getPrecision(), zero.getScale());
          }
        },
        false);
  }

  private static Literal.Decimal.Builder decimal(String type, String value) {
    Matcher sized = DECIMAL.matcher(type);
    if (!type.equals("DECIMAL") && !sized.matches()) {
      throw new IllegalArgumentException("the types are " + TYPES + ".");
    }
    BigDecimal number = new BigDecimal(Text.shorten(value, 200));
    if (Math.abs((long) number.scale()) > MAX_DIGITS) {
      throw new ArithmeticException(
          "it has more than " + MAX_DIGITS + " digits; give it the type DOUBLE.");
    }
    int scale =
        !sized.matches()
            ? Math.max(number.scale(), 0)
            : sized.group(2) == null ? 0 : Integer.parseInt(sized.group(2));
    number = number.setScale(scale, RoundingMode.UNNECESSARY);
    int needed = Math.max(number.precision(), scale);
    int precision = sized.matches() ? Integer.parseInt(sized.group(1)) : needed;
    if (needed > precision || precision > MAX_DIGITS) {
      throw new ArithmeticException(
          "it needs " + needed + " digits, and may have " + Math.min(precision, MAX_DIGITS) + ".");
    }
    return Literal.Decimal.newBuilder()
        .setValue(number.toPlainString())
        .setPrecision(precision)
        .setScale(scale);
  }

  private static String wellFormed(String value) {
    if (value.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
      throw new IllegalArgumentException("it holds half a surrogate pair.");
    }
    return value;
  }

  private static boolean bool(String value) {
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException("write true or false.");
    }
    return Boolean.parseBoolean(value);
  }

  /** A time without an offset is in the zone. */
  private static Instant instant(String value, ZoneId zone) {
    TemporalAccessor time =
        DateTimeFormatter.ISO_DATE_TIME.parseBest(
            value.replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from);
    return time instanceof OffsetDateTime offset
        ? offset.toInstant()
        : ((LocalDateTime) time).atZone(zone).toInstant();
  }

  private static double inRange(double parsed, String value) {
    if (Double.isInfinite(parsed) && !value.endsWith("Infinity")) {
      throw new ArithmeticException("it is out of range.");
    }
    return parsed;
  }

  private static long micros(Instant instant) {
    if (instant.getNano() % 1_000 != 0) {
      throw new ArithmeticException("Spark keeps microseconds, so give at most six decimals.");
    }
    return Math.addExact(
        Math.multiplyExact(instant.getEpochSecond(), 1_000_000L),
        instant.get(ChronoField.MICRO_OF_SECOND));
  }
}
