package io.junction.catalog.face;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Another engine's commit was not forwarded, because one of our writes has its table. It waits and
 * is handled again. If that takes too long the answer is 429, on which a client keeps its files.
 */
final class TableReserved extends RuntimeException {
  /** Below the usual timeouts of clients, so that no commit goes on after its client has left. */
  static final Duration MAX_WAIT = Duration.ofSeconds(20);

  private static final long serialVersionUID = 1L;
  private static final Duration POLL = Duration.ofMillis(200);

  private final transient BooleanSupplier stillReserved;

  TableReserved(String table, BooleanSupplier stillReserved) {
    super(
        "A write that reads "
            + table
            + " is running again, and has the table until it ends. Send the commit again.");
    this.stillReserved = stillReserved;
  }

  /** Completes with whether the table was free in time. It holds no thread between its looks. */
  CompletableFuture<Boolean> awaitFree(long deadlineNanos, Executor threads) {
    return CompletableFuture.supplyAsync(
            stillReserved::getAsBoolean,
            CompletableFuture.delayedExecutor(POLL.toMillis(), TimeUnit.MILLISECONDS, threads))
        .thenCompose(
            reserved -> {
              boolean inTime = System.nanoTime() - deadlineNanos < 0;
              return reserved && inTime
                  ? awaitFree(deadlineNanos, threads)
                  : CompletableFuture.completedFuture(inTime);
            });
  }
}
