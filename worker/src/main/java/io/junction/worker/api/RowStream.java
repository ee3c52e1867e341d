package io.junction.worker.api;

import io.javalin.http.Context;
import io.junction.contract.ResultFormat;
import io.junction.http.ClientWatch;
import io.junction.http.RequestIo;
import io.junction.http.SpillBuffer;
import io.junction.service.dataset.TableRows;
import io.junction.service.result.Parts;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends rows as a file. Each part is buffered, and the next is made when the client has taken it,
 * so neither a thread nor a task of Spark waits for a slow reader.
 */
final class RowStream {
  private static final Logger LOG = LoggerFactory.getLogger(RowStream.class);

  /** A file, and what sets its headers once it is too late for a refusal. */
  record Body(Parts parts, Consumer<Context> headers) {}

  private final Context http;
  private final RequestIo io;
  private final Executor executor;

  RowStream(Context http, Executor executor) {
    this.http = http;
    this.io = RequestIo.of(http);
    this.executor = executor;
  }

  /** Sends a table's rows as JSON Lines. */
  CompletableFuture<Void> sendTable(TableRows.Pinned rows) {
    Consumer<Context> headers =
        answer -> {
          answer.contentType(ResultFormat.JSONL.mediaType());
          if (rows.snapshotId() != null) {
            answer.header("Junction-Snapshot", String.valueOf(rows.snapshotId()));
          }
        };
    return send(callerWaits -> new Body(rows.stream(callerWaits), headers));
  }

  /**
   * A failure before the first part is an ordinary error. A later one cuts the connection.
   *
   * @param open is told whether the caller still waits
   */
  CompletableFuture<Void> send(Function<BooleanSupplier, Body> open) {
    return CompletableFuture.completedFuture(new ClientWatch(io))
        .thenComposeAsync(client -> sendAndClose(open.apply(client::stillWaits)), executor)
        .thenAccept(whole -> {});
  }

  private CompletableFuture<Boolean> sendAndClose(Body body) {
    return CompletableFuture.completedFuture(body)
        .thenCompose(this::begin)
        .whenComplete((whole, failure) -> body.parts().close());
  }

  private CompletableFuture<Boolean> begin(Body body) {
    SpillBuffer first = nextPart(body.parts());
    io.requireRoomFor(first);
    body.headers().accept(http.header("Cache-Control", "no-store"));
    return sendFrom(first, body.parts())
        .exceptionally(
            failure -> {
              LOG.info("A stream of rows was broken off", failure);
              return io.abort(failure);
            });
  }

  private CompletableFuture<Boolean> sendFrom(SpillBuffer part, Parts parts) {
    CompletableFuture<Boolean> sent = io.send(part);
    return parts.hasMore()
        ? sent.thenComposeAsync(taken -> sendFrom(nextPart(parts), parts), executor)
        : sent;
  }

  private SpillBuffer nextPart(Parts parts) {
    SpillBuffer part = io.newBuffer();
    parts.writeNext(part);
    return part;
  }
}
