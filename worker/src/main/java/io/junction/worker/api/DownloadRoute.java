package io.junction.worker.api;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.ResultFormat;
import io.junction.http.RequestIo;
import io.junction.ledger.access.Caller;
import io.junction.service.download.Download;
import io.junction.service.download.Downloads;
import io.junction.service.read.Reads;
import io.junction.worker.Health;
import jakarta.inject.Inject;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** The route for a query's whole result as a file. */
final class DownloadRoute {
  private final Downloads downloads;
  private final Reads reads;
  private final Health health;

  @Inject
  DownloadRoute(Downloads downloads, Reads reads, Health health) {
    this.downloads = downloads;
    this.reads = reads;
    this.health = health;
  }

  Route.Endpoint endpoint() {
    return new Route(
            Route.Group.STATEMENTS,
            "downloadResult",
            "GET /v1/statements/{id}/result",
            "A query's whole result as a file")
        .query("format", ResultFormat.class, "`csv` by default")
        .rawHandler(Download.class, this::download);
  }

  /** A download takes a query's slot, which bounds the memory of all of a workspace's together. */
  private CompletableFuture<Void> download(ApiRequest request) {
    Caller.Member caller = request.member();
    UUID id = request.id();
    ResultFormat format =
        requireNonNullElse(request.choice("format", ResultFormat.class), ResultFormat.CSV);
    Function<Executor, CompletableFuture<Void>> send =
        executor ->
            new RowStream(request.http(), executor)
                .send(callerWaits -> body(request, downloads.open(caller, id, format), format));
    return health.accept(() -> reads.withSlot(caller.subject(), send));
  }

  private static RowStream.Body body(ApiRequest request, Download file, ResultFormat format) {
    RequestIo io = RequestIo.of(request.http());
    Long length = io.canChunk() ? null : Long.valueOf(file.measure());
    return new RowStream.Body(
        file,
        http -> {
          http.contentType(format.mediaType())
              .header("Content-Disposition", "attachment; filename=\"" + file.fileName() + "\"")
              .header("X-Content-Type-Options", "nosniff")
              .header("Junction-Truncated", String.valueOf(file.truncated()));
          if (length != null) {
            io.setStreamLength(length);
          }
        });
  }
}
