package io.junction.http;

import static java.util.Objects.requireNonNull;

import io.javalin.http.Context;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;

/** What one workspace may take of one HTTP server: connections, threads and room for buffers. */
public final class WorkspaceShare {
  private static final long LARGE_BODY_BYTES = 1 << 20;

  private final int maxRequests;
  private final Semaphore requests;
  private final Executor pool;
  private final Map<WorkKind, Executor> executors = new ConcurrentHashMap<>();
  private final ByteBudget budget;
  private final ByteBudget fileBudget = new ByteBudget(ByteBudget.FILE_LIMIT);

  WorkspaceShare(int maxRequests, long maxBytes, Executor pool) {
    this.budget = new ByteBudget(maxBytes);
    this.maxRequests = maxRequests;
    this.requests = new Semaphore(maxRequests);
    this.pool = pool;
  }

  /**
   * Receives the request's body, and then runs its handler on the threads for its kind. The request
   * counts against the share until its answer is out. It fails as {@code BUSY} if the share is used
   * up: before its handler runs, or afterwards if it only read and its answer has no room.
   */
  public <T> CompletableFuture<T> serve(
      Context http, long maxBodyBytes, WorkKind kind, Supplier<CompletableFuture<T>> handler) {
    return serve(http, io -> io.receive(maxBodyBytes, budget), kind, WorkKind.LARGE_BODY, handler);
  }

  /**
   * The same for a body that is a {@linkplain RequestIo#file() file}. If its stated length is over
   * the limit none of it is kept, and the handler may run before it has arrived.
   */
  public <T> CompletableFuture<T> serveFile(
      Context http, long maxBytes, WorkKind kind, Supplier<CompletableFuture<T>> handler) {
    return serve(
        http,
        io -> io.receiveFile(maxBytes, budget, fileBudget),
        kind,
        WorkKind.LARGE_FILE,
        handler);
  }

  private <T> CompletableFuture<T> serve(
      Context http,
      Function<RequestIo, CompletableFuture<Long>> receive,
      WorkKind kind,
      WorkKind kindIfLarge,
      Supplier<CompletableFuture<T>> handler) {
    RequestIo io = RequestIo.of(http);
    if (!requests.tryAcquire()) {
      return CompletableFuture.failedFuture(exhausted("has " + maxRequests + " requests open"));
    }
    io.onCompletion(requests::release);
    requireNonNull(io.connector().getBean(IdleConnections.class)).exempt(io);
    return receive
        .apply(io)
        .thenCompose(
            size ->
                CompletableFuture.completedFuture(size)
                    .thenComposeAsync(
                        received -> handler.get(),
                        threads(size > LARGE_BODY_BYTES ? kindIfLarge : kind)))
        .thenApply(
            answered -> {
              io.requireRoomForResult();
              return answered;
            });
  }

  public Executor threads(WorkKind kind) {
    return executors.computeIfAbsent(kind, first -> kind.limit(pool));
  }

  static JunctionException exhausted(String why) {
    return new JunctionException(
        ErrorCode.BUSY,
        "The workspace " + why + " on this worker. Wait a moment, then send the request again.");
  }
}
