package io.junction.service.dataset;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.junction.contract.QueryResult;
import io.junction.service.read.StreamedQuery;
import io.junction.service.result.JsonLines;
import io.junction.service.result.Parts;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stream's rows as JSON Lines. */
public final class RowLines implements Parts {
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

  @Override
  public boolean hasMore() {
    return query != null && query.hasNext();
  }

  @Override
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
      throw Parts.notBuffered(e);
    }
  }

  private void write(OutputStream out, ArrayNode row) {
    try {
      JsonLines.write(out, columns, row);
    } catch (IOException e) {
      throw Parts.notBuffered(e);
    }
  }

  @Override
  public void close() {
    if (query != null) {
      query.close();
    }
  }
}
