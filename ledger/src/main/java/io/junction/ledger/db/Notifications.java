package io.junction.ledger.db;

import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets callers wait for a statement to open or end, woken by PostgreSQL's notifications. */
@Singleton
public final class Notifications implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Notifications.class);

  /** Notifications are lost while the listener reconnects, so waiters also look this often. */
  private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

  /** Many waiters look less often, so that together they cost PostgreSQL little. */
  private static final Duration POLL_INTERVAL_PER_WAITER = Duration.ofMillis(5);

  private record Waiter(UUID id, CompletableFuture<Boolean> signal) {}

  private final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  @Inject
  public Notifications(Database db) {
    RetryConfig reconnects =
        RetryConfig.custom()
            .maxAttempts(Integer.MAX_VALUE)
            .waitDuration(Duration.ofSeconds(1))
            .build();
    Retry retry = Retry.of("listener", reconnects);
    retry.getEventPublisher().onRetry(e -> LOG.debug("Reconnecting", e.getLastThrowable()));
    Runnable listen = Retry.decorateCheckedRunnable(retry, () -> listen(db.address())).unchecked();
    Thread listener = new Thread(listen, "ledger-listener");
    listener.setDaemon(true);
    listener.start();
  }

  /**
   * Reads until the value is final or the time is up, and completes with the last value read. The
   * first read is on this thread and the later ones on the executor. No thread waits in between.
   */
  public <T> CompletableFuture<T> watch(
      UUID id, Duration limit, Supplier<T> read, Predicate<T> isFinal, Executor executor) {
    long end = System.nanoTime() + limit.toNanos();
    // Registered before the read, so that a change during the read is not missed.
    Waiter waiter = new Waiter(id, new CompletableFuture<>());
    waiters.add(waiter);
    CompletableFuture<Boolean> woken =
        waiter.signal().thenApply(notified -> waiters.remove(waiter));
    try {
      T value = read.get();
      long left = end - System.nanoTime();
      if (isFinal.test(value) || left <= 0 || closed) {
        waiter.signal().complete(false);
        return CompletableFuture.completedFuture(value);
      }
      long pause =
          Math.max(POLL_INTERVAL.toNanos(), POLL_INTERVAL_PER_WAITER.toNanos() * waiters.size());
      var unused =
          waiter.signal().completeOnTimeout(false, Math.min(left, pause), TimeUnit.NANOSECONDS);
      return woken.thenComposeAsync(
          again -> watch(id, Duration.ofNanos(end - System.nanoTime()), read, isFinal, executor),
          executor);
    } catch (RuntimeException e) {
      waiter.signal().complete(false);
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Makes those who wait for this statement read again. */
  public void nudge(UUID id) {
    waiters.stream().filter(w -> w.id().equals(id)).forEach(w -> w.signal().complete(true));
  }

  private void listen(PostgresAddress address) throws SQLException {
    if (closed) {
      return;
    }
    try (Connection connection = address.connect();
        java.sql.Statement statement = connection.createStatement()) {
      statement.execute("LISTEN junction_statement");
      while (!closed) {
        for (PGNotification notification :
            connection.unwrap(PGConnection.class).getNotifications(1_000)) {
          nudge(UUID.fromString(notification.getParameter()));
        }
      }
    }
  }

  /** Ends every wait with its current value. */
  @Override
  public void close() {
    closed = true;
    waiters.forEach(waiter -> waiter.signal().complete(true));
  }
}
