package io.junction.service.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.contract.ResultValues;
import io.junction.service.read.StreamedQuery;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stream's rows as JSON Lines, in the form that a load takes. */
public final class RowLines implements AutoCloseable {
  /** Of a table that has no snapshot. */
  static final RowLines NONE = new RowLines(null, List.of(), () -> {});

  private static final int BUFFER_BYTES = 64 << 10;

  private final @Nullable StreamedQuery query;
  private final List<QueryResult.Column> columns;
  private final Runnable requireReadable;

  RowLines(
      @Nullable StreamedQuery query, List<QueryResult.Column> columns, Runnable requireReadable) {
    this.query = query;
    this.columns = columns;
    this.requireReadable = requireReadable;
  }

  public boolean hasMore() {
    return query != null && query.hasNext();
  }

  /** Writes the next few MiB of rows, if there are any. Throws if they may no longer be read. */
  public void writeNext(OutputStream part) {
    if (query == null || !query.hasNext()) {
      return;
    }
    requireReadable.run();
    OutputStream out = new BufferedOutputStream(part, BUFFER_BYTES);
    query.next(row -> write(out, row));
    try {
      out.flush();
    } catch (IOException e) {
      throw notBuffered(e);
    }
  }

  private void write(OutputStream out, ArrayNode row) {
    ObjectNode object = Json.mapper().createObjectNode();
    for (int i = 0; i < columns.size(); i++) {
      JsonNode value = row.get(i);
      boolean variant = value.isTextual() && columns.get(i).type().equals("VARIANT");
      object.set(columns.get(i).name(), variant ? ResultValues.read(value.textValue()) : value);
    }
    try {
      out.write(Json.write(object).getBytes(UTF_8));
      out.write('\n');
    } catch (IOException e) {
      throw notBuffered(e);
    }
  }

  private static JunctionException notBuffered(IOException cause) {
    return new JunctionException(
        ErrorCode.UNAVAILABLE,
        "The caller has left, or the worker could not buffer the rows.",
        cause);
  }

  @Override
  public void close() {
    if (query != null) {
      query.close();
    }
  }
}
