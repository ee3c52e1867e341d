package io.junction.service.download;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.Json;
import java.io.IOException;
import java.util.List;

/** Writes the rows of one file. It never closes its stream. */
interface Encoder {
  void row(List<JsonNode> values) throws IOException;

  /** Called after the last row, and never for a file that is cut short. */
  default void finish() throws IOException {}

  /** A value that is not NULL, as a page spells it. */
  static String text(JsonNode value) {
    return value.isContainerNode() ? Json.write(value) : value.asText();
  }
}
