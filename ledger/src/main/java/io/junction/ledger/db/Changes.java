package io.junction.ledger.db;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets a thread wait for a statement to open or end, woken by PostgreSQL's notifications. */
public final class Changes implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Changes.class);

  /** Notifications are lost while the listener reconnects, so waiters also look this often. */
  private static final Duration FALLBACK = Duration.ofMillis(500);

  private record Waiter(UUID id, Semaphore signal) {}

  private final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
  private final PostgresAddress address;
  private volatile boolean closed;

  private Changes(PostgresAddress address) {
    this.address = address;
  }

  public static Changes listen(PostgresAddress address) {
    Changes changes = new Changes(address);
    Thread listener = new Thread(changes::listenUntilClosed, "ledger-listener");
    listener.setDaemon(true);
    listener.start();
    return changes;
  }

  /** Reads until the value is final or the time is up, and returns the last value read. */
  public <T> T await(UUID id, Duration limit, Supplier<T> read, Predicate<T> isFinal) {
    long end = System.nanoTime() + limit.toNanos();
    Waiter waiter = new Waiter(id, new Semaphore(0));
    waiters.add(waiter);
    try {
      while (true) {
        T value = read.get();
        long left = end - System.nanoTime();
        if (isFinal.test(value) || left <= 0 || closed) {
          return value;
        }
        if (waiter.signal().tryAcquire(Math.min(left, FALLBACK.toNanos()), TimeUnit.NANOSECONDS)) {
          waiter.signal().drainPermits();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new JunctionException(ErrorCode.UNAVAILABLE, "This worker is stopping. Ask again.", e);
    } finally {
      waiters.remove(waiter);
    }
  }

  /** Makes those who wait for this statement read again. */
  public void nudge(UUID id) {
    waiters.stream().filter(w -> w.id().equals(id)).forEach(w -> w.signal().release());
  }

  private void listenUntilClosed() {
    while (!closed) {
      try (Connection connection = address.connect();
          java.sql.Statement statement = connection.createStatement()) {
        statement.execute("LISTEN junction_statement");
        while (!closed) {
          for (PGNotification notification :
              connection.unwrap(PGConnection.class).getNotifications(1_000)) {
            nudge(UUID.fromString(notification.getParameter()));
          }
        }
      } catch (SQLException | RuntimeException e) {
        LOG.debug("The ledger listener will reconnect", e);
        LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
      }
    }
  }

  /** Ends every wait with its current value. */
  @Override
  public void close() {
    closed = true;
    waiters.forEach(waiter -> waiter.signal().release());
  }
}
