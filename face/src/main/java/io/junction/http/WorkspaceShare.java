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
import java.util.function.Supplier;

/** What one workspace may take of one HTTP server: connections, threads and room for buffers. */
public final class WorkspaceShare {
  private static final long LARGE_BODY_BYTES = 1 << 20;

  private final int maxRequests;
  private final Semaphore requests;
  private final Executor pool;
  private final Map<WorkKind, Executor> executors = new ConcurrentHashMap<>();
  private final ByteBudget budget;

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
    RequestIo io = RequestIo.of(http);
    if (!requests.tryAcquire()) {
      return CompletableFuture.failedFuture(exhausted("has " + maxRequests + " requests open"));
    }
    io.onCompletion(requests::release);
    requireNonNull(io.connector().getBean(IdleConnections.class)).exempt(io);
    return io.receive(maxBodyBytes, budget)
        .thenCompose(
            size ->
                CompletableFuture.completedFuture(size)
                    .thenComposeAsync(
                        received -> handler.get(),
                        threads(size > LARGE_BODY_BYTES ? WorkKind.LARGE_BODY : kind)))
        .thenApply(
            answered -> {
              io.requireRoomForResult();
              return answered;
            });
  }

  public Executor threads(WorkKind kind) {
    return executors.computeIfAbsent(kind, first -> new LimitedExecutor(pool, kind.threads()));
  }

  static JunctionException exhausted(String why) {
    return new JunctionException(
        ErrorCode.BUSY,
        "The workspace " + why + " on this worker. Wait a moment, then send the request again.");
  }
}
