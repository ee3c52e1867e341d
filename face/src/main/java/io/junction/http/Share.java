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
public final class Share {
  private static final long LARGE_BODY_BYTES = 1 << 20;

  private final int maxRequests;
  private final Semaphore requests;
  private final Executor pool;
  private final Map<Lane, Executor> lanes = new ConcurrentHashMap<>();
  private final ByteBudget budget;

  Share(int maxRequests, long maxBytes, Executor pool) {
    this.budget = new ByteBudget(maxBytes);
    this.maxRequests = maxRequests;
    this.requests = new Semaphore(maxRequests);
    this.pool = pool;
  }

  /**
   * Receives the request's body, and then runs its handler in the lane. The request counts against
   * the share until its answer is out. It fails as {@code BUSY} if the share is used up: before its
   * handler runs, or afterwards if it only read and its answer has no room.
   */
  public <T> CompletableFuture<T> serve(
      Context http, long maxBodyBytes, Lane lane, Supplier<CompletableFuture<T>> handler) {
    Transfer transfer = Transfer.of(http);
    if (!requests.tryAcquire()) {
      return CompletableFuture.failedFuture(full("has " + maxRequests + " requests open"));
    }
    transfer.atEnd(requests::release);
    requireNonNull(transfer.connector().getBean(IdleConnections.class)).exempt(transfer);
    return transfer
        .receive(maxBodyBytes, budget)
        .thenCompose(
            size ->
                CompletableFuture.completedFuture(size)
                    .thenComposeAsync(
                        received -> handler.get(),
                        threads(size > LARGE_BODY_BYTES ? Lane.LARGE_BODY : lane)))
        .thenApply(
            answered -> {
              transfer.requireRoomForResult();
              return answered;
            });
  }

  public Executor threads(Lane lane) {
    return lanes.computeIfAbsent(lane, first -> new LimitedExecutor(pool, lane.threads()));
  }

  static JunctionException full(String why) {
    return new JunctionException(
        ErrorCode.BUSY,
        "The workspace " + why + " on this worker. Wait a moment, then send the request again.");
  }
}
