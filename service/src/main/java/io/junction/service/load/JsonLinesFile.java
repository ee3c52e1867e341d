package io.junction.service.load;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.junction.contract.Json;
import io.junction.contract.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Types;

/** Reads JSON objects: one to a line, spread over lines, or in one array. */
final class JsonLinesFile {
  private static final ObjectReader READER =
      Json.mapper().reader().with(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
  private static final ObjectReader CELL_READER =
      READER.with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private JsonLinesFile() {}

  static void read(FileText text, ColumnMapping mapping, FileRows rows) throws IOException {
    if (!mapping.names().isEmpty()) {
      throw ColumnMapping.invalid(
          "a JSON file's fields have no order. Write entries like old=new.");
    }
    long line = 0;
    try (JsonParser parser = READER.createParser(text)) {
      JsonToken token = parser.nextToken();
      boolean array = token == JsonToken.START_ARRAY;
      for (token = array ? parser.nextToken() : token; token != null; token = parser.nextToken()) {
        if (array && token == JsonToken.END_ARRAY) {
          continue;
        }
        line = parser.currentTokenLocation().getLineNr();
        if (token != JsonToken.START_OBJECT) {
          throw BadValue.at(line, "each row must be a JSON object, such as {\"id\": 1}.");
        }
        text.startRow(line);
        rows.row(line, cells(READER.readTree(parser), mapping, rows, line));
        line = 0;
      }
    } catch (JsonProcessingException e) {
      // A row that is not closed shows only on a later line.
      throw BadValue.at(
          line > 0 || e.getLocation() == null ? line : e.getLocation().getLineNr(),
          "the row is not valid JSON: " + cause(e));
    } catch (NumberFormatException e) {
      throw BadValue.at(line, "a number's exponent is out of range.");
    }
    mapping.requireAllUsed();
  }

  /** A CSV cell of a column that holds more than one value. */
  static JsonNode cell(String text, Types.NestedField column, long line) {
    try {
      return CELL_READER.readTree(text);
    } catch (JsonProcessingException | NumberFormatException e) {
      throw BadValue.inColumn(line, column.name(), text, "is not valid JSON.");
    }
  }

  private static List<JsonNode> cells(
      JsonNode object, ColumnMapping mapping, FileRows rows, long line) {
    List<JsonNode> cells = new ArrayList<>();
    object.forEachEntry(
        (given, value) -> {
          String name = mapping.nameOf(given).orElse(null);
          if (name == null) {
            return;
          }
          Types.NestedField column = rows.named(name, line);
          int position = rows.column(column);
          while (cells.size() <= position) {
            cells.add(MissingNode.getInstance());
          }
          if (!cells.set(position, value).isMissingNode()) {
            throw BadValue.at(line, "the row names " + BadValue.shown(column.name()) + " twice.");
          }
        });
    return cells;
  }

  private static String cause(JsonProcessingException e) {
    return Text.oneLine(
            Text.shorten(e.getOriginalMessage().split(" \\(start marker|: enable ", -1)[0], 160))
        + ".";
  }
}
