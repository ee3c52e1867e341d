package io.junction.service.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.junction.contract.JunctionException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.function.Consumer;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.BsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Gives each value of one Parquet column as the JSON from which {@link Values} reads it exactly.
 */
final class ParquetValues extends PrimitiveConverter {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final int MAX_PRECISION = 38;

  /** Arrow's widest decimal. Those over 38 digits become text. */
  private static final int MAX_TEXT_PRECISION = 76;

  private static final int MAX_DECIMAL_BYTES = 32;
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
  private static final long SECONDS_PER_DAY = 86_400;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private final PrimitiveType stored;
  private final @Nullable LogicalTypeAnnotation meaning;
  private final boolean unsigned;
  private final ParquetBudget budget;
  private final Consumer<JsonNode> out;
  private final CharsetDecoder utf8 = UTF_8.newDecoder();

  ParquetValues(PrimitiveType stored, ParquetBudget budget, Consumer<JsonNode> out) {
    this.stored = stored;
    this.budget = budget;
    this.out = out;
    meaning = stored.getLogicalTypeAnnotation();
    unsigned = meaning instanceof IntLogicalTypeAnnotation whole && !whole.isSigned();
  }

  /** The type of a new column for it. Refuses one whose values cannot be read. */
  Type type() {
    if (meaning instanceof DecimalLogicalTypeAnnotation decimal
        && decimal.getPrecision() <= MAX_TEXT_PRECISION) {
      return decimal.getPrecision() <= MAX_PRECISION
          ? Types.DecimalType.of(decimal.getPrecision(), decimal.getScale())
          : Types.StringType.get();
    } else if (meaning instanceof DateLogicalTypeAnnotation) {
      return Types.DateType.get();
    } else if (meaning instanceof TimestampLogicalTypeAnnotation time) {
      return time.isAdjustedToUTC()
          ? Types.TimestampType.withZone()
          : Types.TimestampType.withoutZone();
    } else if (isText()
        || meaning instanceof TimeLogicalTypeAnnotation
        || meaning instanceof UUIDLogicalTypeAnnotation
        || meaning instanceof UnknownLogicalTypeAnnotation) {
      return Types.StringType.get();
    } else if (meaning != null
        && !(meaning instanceof IntLogicalTypeAnnotation)
        && !(meaning instanceof BsonLogicalTypeAnnotation)) {
      throw unsupported(stored);
    }
    return switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN -> Types.BooleanType.get();
      case INT32 -> unsigned ? Types.LongType.get() : Types.IntegerType.get();
      case INT64 -> unsigned ? Types.DecimalType.of(20, 0) : Types.LongType.get();
      case INT96 -> Types.TimestampType.withZone();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case BINARY, FIXED_LEN_BYTE_ARRAY -> Types.BinaryType.get();
    };
  }

  private boolean isText() {
    return meaning instanceof StringLogicalTypeAnnotation
        || meaning instanceof EnumLogicalTypeAnnotation
        || meaning instanceof JsonLogicalTypeAnnotation;
  }

  static JunctionException unsupported(org.apache.parquet.schema.Type field) {
    LogicalTypeAnnotation meaning = field.getLogicalTypeAnnotation();
    return JunctionException.invalid(
        "The Parquet field %s is of a type that a load cannot read%s. Skip its column with the option columns, or write it as another type. Nothing was loaded."
            .formatted(BadValue.shown(field.getName()), meaning == null ? "" : ": " + meaning));
  }

  @Override
  public void addBoolean(boolean value) {
    add(JSON.booleanNode(value));
  }

  @Override
  public void addFloat(float value) {
    add(JSON.numberNode(value));
  }

  @Override
  public void addDouble(double value) {
    add(JSON.numberNode(value));
  }

  @Override
  public void addInt(int value) {
    add(whole(unsigned ? Integer.toUnsignedLong(value) : value));
  }

  @Override
  public void addLong(long value) {
    add(
        unsigned && value < 0
            ? JSON.numberNode(new BigInteger(Long.toUnsignedString(value)))
            : whole(value));
  }

  @Override
  public void addBinary(Binary value) {
    budget.countValue(value.length());
    out.accept(bytes(value.getBytes()));
  }

  private void add(JsonNode value) {
    budget.countValue(0);
    out.accept(value);
  }

  private JsonNode whole(long value) {
    if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
      return DecimalNode.valueOf(BigDecimal.valueOf(value, decimal.getScale()));
    } else if (meaning instanceof DateLogicalTypeAnnotation) {
      return JSON.textNode(LocalDate.ofEpochDay(value).toString());
    } else if (meaning instanceof TimeLogicalTypeAnnotation time) {
      long nanos = Math.multiplyExact(value, NANOS_PER_SECOND / perSecond(time.getUnit()));
      return JSON.textNode(DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(nanos)));
    } else if (meaning instanceof TimestampLogicalTypeAnnotation time) {
      long ticks = perSecond(time.getUnit());
      return timestamp(
          Math.floorDiv(value, ticks),
          Math.floorMod(value, ticks) * (NANOS_PER_SECOND / ticks),
          time.isAdjustedToUTC());
    }
    return JSON.numberNode(value);
  }

  private JsonNode bytes(byte[] value) {
    if (isText()) {
      return text(value);
    } else if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
      if (value.length > MAX_DECIMAL_BYTES) {
        throw unsupported(stored);
      }
      BigDecimal number = new BigDecimal(new BigInteger(value), decimal.getScale());
      return decimal.getPrecision() <= MAX_PRECISION
          ? DecimalNode.valueOf(number)
          : JSON.textNode(number.toPlainString());
    } else if (meaning instanceof UUIDLogicalTypeAnnotation) {
      return JSON.textNode(UUIDUtil.convert(value).toString());
    } else if (stored.getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
      ByteBuffer time = ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN);
      long days = time.getInt(Long.BYTES) - JULIAN_DAY_OF_EPOCH;
      return timestamp(days * SECONDS_PER_DAY, time.getLong(0), true);
    }
    return JSON.binaryNode(value);
  }

  private JsonNode text(byte[] value) {
    try {
      return JSON.textNode(utf8.decode(ByteBuffer.wrap(value)).toString());
    } catch (CharacterCodingException notText) {
      throw BadValue.at(
          budget.row(),
          "the field %s has bytes that are not text in UTF-8."
              .formatted(BadValue.shown(stored.getName())));
    }
  }

  private static JsonNode timestamp(long seconds, long nanos, boolean utc) {
    LocalDateTime time =
        LocalDateTime.ofInstant(Instant.ofEpochSecond(seconds, nanos), ZoneOffset.UTC);
    return JSON.textNode(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time) + (utc ? "Z" : ""));
  }

  private static long perSecond(TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> 1_000;
      case MICROS -> 1_000_000;
      case NANOS -> NANOS_PER_SECOND;
    };
  }
}
