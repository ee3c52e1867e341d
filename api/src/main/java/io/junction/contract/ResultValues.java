package io.junction.contract;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.List;

/**
 * The values of a result as JSON. A fraction is a decimal, which keeps its digits. A decimal has no
 * negative zero, so that one value is a double, and Jackson's own reader would lose its sign.
 */
public final class ResultValues {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final ObjectReader READER =
      Json.mapper().reader().with(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS);

  private ResultValues() {}

  /** Takes a number that is finite. */
  public static JsonNode number(Number number) {
    return fraction(number.toString());
  }

  /** A variant's JSON may have a bare NaN or infinity. It becomes a string, as a column's is. */
  public static JsonNode read(String json) {
    try (JsonParser parser = READER.createParser(json)) {
      parser.nextToken();
      return value(parser);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static JsonNode value(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_ARRAY -> {
        ArrayNode array = JSON.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          array.add(value(parser));
        }
        yield array;
      }
      case START_OBJECT -> {
        ObjectNode object = JSON.objectNode();
        for (String name; (name = parser.nextFieldName()) != null; ) {
          parser.nextToken();
          object.set(name, value(parser));
        }
        yield object;
      }
      case VALUE_NUMBER_FLOAT ->
          parser.isNaN() ? JSON.textNode(parser.getText()) : fraction(parser.getText());
      case VALUE_NUMBER_INT ->
          switch (parser.getNumberType()) {
            case INT -> JSON.numberNode(parser.getIntValue());
            case LONG -> JSON.numberNode(parser.getLongValue());
            default -> JSON.numberNode(parser.getBigIntegerValue());
          };
      case VALUE_TRUE, VALUE_FALSE -> JSON.booleanNode(parser.getBooleanValue());
      case VALUE_NULL -> JSON.nullNode();
      default -> JSON.textNode(parser.getText());
    };
  }

  private static JsonNode fraction(String text) {
    BigDecimal decimal = new BigDecimal(text);
    return decimal.signum() == 0 && text.startsWith("-")
        ? DoubleNode.valueOf(-0.0)
        : DecimalNode.valueOf(decimal);
  }

  /** Reads one row of a page. */
  static final class RowReader extends JsonDeserializer<List<JsonNode>> {
    @Override
    public List<JsonNode> deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      if (!parser.isExpectedStartArrayToken()) {
        throw context.wrongTokenException(parser, List.class, JsonToken.START_ARRAY, "A row");
      }
      return value(parser).valueStream().toList();
    }
  }
}
