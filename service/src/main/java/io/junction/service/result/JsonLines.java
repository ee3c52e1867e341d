package io.junction.service.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.Json;
import io.junction.contract.QueryResult;
import io.junction.contract.ResultValues;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.List;

/** Rows as JSON Lines, in the form that a load takes. */
public final class JsonLines {
  private JsonLines() {}

  /** Writes one line. No two columns may have the same name. */
  public static void write(
      OutputStream out, List<QueryResult.Column> columns, Iterable<JsonNode> row)
      throws IOException {
    ObjectNode object = Json.mapper().createObjectNode();
    Iterator<JsonNode> values = row.iterator();
    for (QueryResult.Column column : columns) {
      JsonNode value = values.next();
      boolean variant = value.isTextual() && column.type().equals("VARIANT");
      object.set(column.name(), variant ? ResultValues.read(value.textValue()) : value);
    }
    out.write(Json.write(object).getBytes(UTF_8));
    out.write('\n');
  }
}
