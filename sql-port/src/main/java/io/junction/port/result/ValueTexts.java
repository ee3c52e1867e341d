package io.junction.port.result;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.Json;
import io.junction.service.result.ColumnType;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Turns the JSON of a stored value into the text that HiveServer2's clients parse. */
final class ValueTexts {
  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendLiteral(' ')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .toFormatter(Locale.ROOT);

  private final ZoneId zone;

  ValueTexts(ZoneId zone) {
    this.zone = zone;
  }

  String of(ColumnType type, JsonNode value) {
    return switch (type.kind()) {
      case TIMESTAMP -> TIMESTAMP.format(Instant.parse(value.asText()).atZone(zone));
      case TIMESTAMP_NTZ -> TIMESTAMP.format(LocalDateTime.parse(value.asText()));
      case YEAR_MONTH -> yearMonth(Period.parse(value.asText()).toTotalMonths());
      case DAY_TIME -> dayTime(Duration.parse(value.asText()));
      case ARRAY, MAP, STRUCT -> json(type, value);
      default -> value.isContainerNode() ? Json.write(value) : value.asText();
    };
  }

  private static String yearMonth(long months) {
    long size = Math.abs(months);
    return (months < 0 ? "-" : "") + size / 12 + "-" + size % 12;
  }

  private static String dayTime(Duration time) {
    Duration size = time.abs();
    return String.format(
        Locale.ROOT,
        "%s%d %02d:%02d:%02d.%09d",
        time.isNegative() ? "-" : "",
        size.toDays(),
        size.toHoursPart(),
        size.toMinutesPart(),
        size.toSecondsPart(),
        size.toNanosPart());
  }

  private String json(ColumnType type, JsonNode value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = Json.mapper().createGenerator(text)) {
      write(type, value, json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private void write(ColumnType type, JsonNode value, JsonGenerator json) throws IOException {
    if (value.isNull()) {
      json.writeNull();
      return;
    }
    switch (type.kind()) {
      case ARRAY -> {
        json.writeStartArray();
        for (JsonNode element : value) {
          write(type.children().get(0), element, json);
        }
        json.writeEndArray();
      }
      case MAP, STRUCT -> {
        json.writeStartObject();
        writeMembers(type, value, json);
        json.writeEndObject();
      }
      case BIGINT, DECIMAL, VARIANT -> json.writeRawValue(value.asText());
      case TIMESTAMP, TIMESTAMP_NTZ, YEAR_MONTH, DAY_TIME -> json.writeString(of(type, value));
      default -> json.writeTree(value);
    }
  }

  private void writeMembers(ColumnType type, JsonNode value, JsonGenerator json)
      throws IOException {
    List<ColumnType> children = type.children();
    if (value.isArray()) {
      // A map whose keys are not strings.
      for (JsonNode entry : value) {
        json.writeFieldName(of(children.get(0), entry.path("key")));
        write(children.get(1), entry.path("value"), json);
      }
      return;
    }
    int position = 0;
    for (Map.Entry<String, JsonNode> member : value.properties()) {
      json.writeFieldName(member.getKey());
      int child = type.kind() == ColumnType.Kind.MAP ? 1 : position++;
      write(children.get(child), member.getValue(), json);
    }
  }
}
