package io.junction.face;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.junction.ledger.access.Caller;
import io.junction.ledger.operation.Ledger;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lets the plain appends to a table commit one after another. They write their files side by side,
 * and then each loads the table again to build its commit on the head. Holding that load back until
 * the commit before it is through spares it a conflict, and Iceberg's pause before the next try.
 *
 * <p>This is only an optimization, so every wait is short, and a timeout is no error.
 */
@Singleton
final class AppendQueue {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final int MAX_PLACES = 10_000;

  /** One attempt of an append. */
  record Append(UUID operationId, int attempt) {
    static Append of(Caller.Attempt attempt) {
      return new Append(attempt.op().id(), attempt.number());
    }
  }

  private static final class Place {
    final Append append;
    final CountDownLatch left = new CountDownLatch(1);
    volatile @Nullable Long firstSinceNanos;

    Place(Append append) {
      this.append = append;
    }
  }

  private final Duration maxHold;
  private final Duration maxWait;
  private final Predicate<Append> mayStillCommit;
  private final Cache<Append, Boolean> started =
      Caffeine.newBuilder().maximumSize(MAX_PLACES).build();
  private final Cache<Append, Place> places = Caffeine.newBuilder().maximumSize(MAX_PLACES).build();
  private final Cache<UUID, Place> lastOfTable =
      Caffeine.newBuilder().maximumSize(MAX_PLACES).build();

  /**
   * Takes how long one append may keep the next waiting, and how long one waits in all.
   *
   * @param mayStillCommit asks the ledger, since a commit may go through another face
   */
  AppendQueue(Duration maxHold, Duration maxWait, Predicate<Append> mayStillCommit) {
    this.maxHold = maxHold;
    this.maxWait = maxWait;
    this.mayStillCommit = mayStillCommit;
  }

  @Inject
  AppendQueue(Ledger ledger) {
    this(
        Duration.ofSeconds(1),
        Duration.ofSeconds(5),
        append -> ledger.get(append.operationId()).live(append.attempt()));
  }

  /** Called before each load of an append's target. The first, for planning, never waits. */
  void beforeLoad(Append append, UUID datasetId) {
    Place own = new Place(append);
    if (started.asMap().putIfAbsent(append, true) == null
        || places.asMap().putIfAbsent(append, own) != null) {
      return;
    }
    Place ahead = lastOfTable.asMap().put(datasetId, own);
    try {
      if (ahead != null) {
        waitBehind(ahead);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      own.firstSinceNanos = System.nanoTime();
    }
  }

  /** Called when a commit has had its answer, whichever it was. */
  void afterCommit(Append append) {
    Place own = places.asMap().remove(append);
    if (own != null) {
      own.left.countDown();
    }
  }

  private void waitBehind(Place ahead) throws InterruptedException {
    long start = System.nanoTime();
    while (ahead.left.getCount() > 0
        && !passed(maxHold, ahead.firstSinceNanos)
        && !passed(maxWait, start)
        && mayStillCommit.test(ahead.append)) {
      var unused = ahead.left.await(POLL.toNanos(), TimeUnit.NANOSECONDS);
    }
  }

  private static boolean passed(Duration limit, @Nullable Long sinceNanos) {
    return sinceNanos != null && System.nanoTime() - sinceNanos >= limit.toNanos();
  }
}
