package io.junction.worker.api;

import io.javalin.http.Context;
import io.junction.http.RequestIo;
import io.junction.http.SpillBuffer;
import io.junction.service.dataset.TableRows;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a table's rows as JSON Lines. Each query's rows are buffered, and the next query starts
 * when the client has taken them, so neither a thread nor Spark waits for a slow reader.
 */
final class RowStream {
  private static final Logger LOG = LoggerFactory.getLogger(RowStream.class);

  private final Context http;
  private final RequestIo io;
  private final TableRows.Pinned rows;
  private final Executor executor;

  RowStream(Context http, TableRows.Pinned rows, Executor executor) {
    this.http = http;
    this.io = RequestIo.of(http);
    this.rows = rows;
    this.executor = executor;
  }

  /** A failure of the first query is an ordinary error. A later one cuts the connection. */
  CompletableFuture<Void> send() {
    return CompletableFuture.supplyAsync(this::nextRows, executor)
        .thenCompose(this::begin)
        .thenAccept(whole -> {});
  }

  private CompletableFuture<Boolean> begin(SpillBuffer first) {
    io.requireRoomFor(first);
    http.contentType("application/x-ndjson").header("Cache-Control", "no-store");
    if (rows.snapshotId() != null) {
      http.header("Junction-Snapshot", String.valueOf(rows.snapshotId()));
    }
    return sendFrom(first)
        .exceptionally(
            failure -> {
              LOG.info("A stream of rows was broken off", failure);
              return io.abort(failure);
            });
  }

  private CompletableFuture<Boolean> sendFrom(SpillBuffer part) {
    CompletableFuture<Boolean> sent = io.send(part);
    return rows.hasMore() ? sent.thenComposeAsync(taken -> sendFrom(nextRows()), executor) : sent;
  }

  private SpillBuffer nextRows() {
    SpillBuffer part = io.newBuffer();
    rows.writeNext(part);
    return part;
  }
}
