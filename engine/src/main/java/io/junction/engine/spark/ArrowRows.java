package io.junction.engine.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.connect.common.DataTypeProtoConverter.toCatalystType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.QueryResult;
import io.junction.contract.ResultValues;
import io.junction.engine.RowSink;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.connect.proto.ExecutePlanResponse;
import org.apache.spark.types.variant.Variant;
import org.sparkproject.org.apache.arrow.memory.BufferAllocator;
import org.sparkproject.org.apache.arrow.memory.RootAllocator;
import org.sparkproject.org.apache.arrow.vector.*;
import org.sparkproject.org.apache.arrow.vector.complex.ListVector;
import org.sparkproject.org.apache.arrow.vector.complex.MapVector;
import org.sparkproject.org.apache.arrow.vector.complex.StructVector;
import org.sparkproject.org.apache.arrow.vector.ipc.ArrowStreamReader;

/** Turns Spark's Arrow batches into JSON rows, losing no digit on the way. */
final class ArrowRows {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private ArrowRows() {}

  static void read(ExecutePlanResponse response, RowSink sink) {
    if (response.hasSchema()) {
      sink.columns(
          response.getSchema().getStruct().getFieldsList().stream()
              .map(f -> new QueryResult.Column(f.getName(), toCatalystType(f.getDataType()).sql()))
              .toList());
    }
    if (response.hasArrowBatch()) {
      eachBatch(response.getArrowBatch().getData().newInput(), batch -> send(batch, sink));
    }
  }

  /** For a result whose only column holds Arrow streams. The sink gets the rows of those. */
  static void readNested(ExecutePlanResponse response, RowSink sink) {
    List<byte[]> streams = new ArrayList<>();
    if (response.hasArrowBatch()) {
      eachBatch(
          response.getArrowBatch().getData().newInput(),
          batch -> {
            for (int row = 0; row < batch.getRowCount(); row++) {
              streams.add((byte[]) batch.getVector(0).getObject(row));
            }
          });
    }
    streams.forEach(
        bytes -> eachBatch(new ByteArrayInputStream(bytes), batch -> send(batch, sink)));
  }

  private static void eachBatch(InputStream stream, Consumer<VectorSchemaRoot> batches) {
    try (BufferAllocator memory = new RootAllocator();
        ArrowStreamReader reader = new ArrowStreamReader(stream, memory)) {
      while (reader.loadNextBatch()) {
        batches.accept(reader.getVectorSchemaRoot());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void send(VectorSchemaRoot batch, RowSink sink) {
    List<FieldVector> columns = batch.getFieldVectors();
    for (int row = 0; row < batch.getRowCount(); row++) {
      ArrayNode values = JSON.arrayNode(columns.size());
      for (FieldVector column : columns) {
        values.add(value(column, row));
      }
      sink.row(values);
    }
  }

  private static JsonNode value(FieldVector vector, int i) {
    if (vector.isNull(i)) {
      return JSON.nullNode();
    }
    return switch (vector.getMinorType()) {
      case BIT -> JSON.booleanNode(((BitVector) vector).get(i) != 0);
      case TINYINT, SMALLINT, INT ->
          JSON.numberNode((int) ((BaseIntVector) vector).getValueAsLong(i));
      case FLOAT4 -> floating(((Float4Vector) vector).get(i));
      case FLOAT8 -> floating(((Float8Vector) vector).get(i));
      case LIST -> list((ListVector) vector, i);
      case MAP -> map((MapVector) vector, i);
      case STRUCT -> struct((StructVector) vector, i);
      default -> JSON.textNode(text(vector, i));
    };
  }

  private static String text(FieldVector vector, int i) {
    return switch (vector.getMinorType()) {
      case DECIMAL -> ((DecimalVector) vector).getObject(i).toPlainString();
      case VARBINARY, LARGEVARBINARY ->
          Base64.getEncoder().encodeToString((byte[]) vector.getObject(i));
      case VARCHAR -> new String(((VarCharVector) vector).get(i), UTF_8);
      case DATEDAY -> LocalDate.ofEpochDay(((DateDayVector) vector).get(i)).toString();
      case TIMESTAMPMICROTZ -> instant(vector, i).toString();
      case TIMESTAMPMICRO ->
          DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(instant(vector, i).atOffset(ZoneOffset.UTC));
      case TIMENANO ->
          DateTimeFormatter.ISO_LOCAL_TIME.format(
              LocalTime.ofNanoOfDay(((TimeNanoVector) vector).get(i)));
      case INTERVALYEAR ->
          Period.ofMonths(((IntervalYearVector) vector).get(i)).normalized().toString();
      case INTERVALMONTHDAYNANO ->
          ((IntervalMonthDayNanoVector) vector).getObject(i).toISO8601IntervalString();
      // Arrow's own conversion goes through nanoseconds, which hold only 292 years.
      case DURATION ->
          Duration.of(DurationVector.get(vector.getDataBuffer(), i), ChronoUnit.MICROS).toString();
      // BIGINT.
      default -> vector.getObject(i).toString();
    };
  }

  /** JSON has no NaN or infinity, so those are strings. */
  private static JsonNode floating(Number number) {
    return Double.isFinite(number.doubleValue())
        ? ResultValues.number(number)
        : JSON.textNode(number.toString());
  }

  private static Instant instant(FieldVector vector, int i) {
    return Instant.EPOCH.plus(((TimeStampVector) vector).get(i), ChronoUnit.MICROS);
  }

  private static ArrayNode list(ListVector vector, int i) {
    ArrayNode elements = JSON.arrayNode();
    for (int at = vector.getElementStartIndex(i); at < vector.getElementEndIndex(i); at++) {
      elements.add(value(vector.getDataVector(), at));
    }
    return elements;
  }

  /** An object when the keys are strings, else a list of objects with a key and a value. */
  private static JsonNode map(MapVector vector, int i) {
    ArrayNode entries = list(vector, i);
    if (!(vector.getDataVector().getChildrenFromFields().get(0) instanceof VarCharVector)) {
      return entries;
    }
    ObjectNode object = JSON.objectNode();
    entries.forEach(
        entry ->
            object.set(entry.path(MapVector.KEY_NAME).asText(), entry.path(MapVector.VALUE_NAME)));
    return object;
  }

  private static JsonNode struct(StructVector vector, int i) {
    List<FieldVector> fields = vector.getChildrenFromFields();
    if (fields.stream()
        .anyMatch(field -> "true".equals(field.getField().getMetadata().get("variant")))) {
      Variant variant =
          new Variant(
              (byte[]) vector.getChild("value").getObject(i),
              (byte[]) vector.getChild("metadata").getObject(i));
      return JSON.textNode(variant.toJson(ZoneOffset.UTC));
    }
    ObjectNode object = JSON.objectNode();
    fields.forEach(field -> object.set(field.getName(), value(field, i)));
    return object;
  }
}
