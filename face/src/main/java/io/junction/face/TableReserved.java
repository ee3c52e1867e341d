package io.junction.face;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** One of our writes has the table. The commit is held, so that its client does not spin. */
final class TableReserved extends SendAgain {
  /** Below the usual timeouts of clients. */
  static final Duration MAX_WAIT = Duration.ofSeconds(20);

  /** The attribute of a request that has been held. */
  static final String HELD = "junction.held";

  private static final long serialVersionUID = 1L;
  private static final Duration POLL = Duration.ofMillis(200);

  private final transient BooleanSupplier stillReserved;

  TableReserved(String table, BooleanSupplier stillReserved) {
    super("A write that reads " + table + " is running again, and has the table until it ends.");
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
