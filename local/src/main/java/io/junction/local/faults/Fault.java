package io.junction.local.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** One rule of a proxy, and the proof that it fired. */
public final class Fault {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final Match match;
  private final FaultAction action;
  private final CountDownLatch released = new CountDownLatch(1);
  private final List<Request> firings = new ArrayList<>();
  private int remaining;
  private int inProgress;
  private boolean cancelled;

  Fault(int times, Match match, FaultAction action) {
    this.remaining = times;
    this.match = match;
    this.action = action;
  }

  public synchronized int timesFired() {
    return firings.size();
  }

  /** The requests it fired on, oldest first. */
  public synchronized List<Request> requests() {
    return List.copyOf(firings);
  }

  /** Waits for its first firing. A fault that acts on a reply fires once the target has replied. */
  public Request awaitFired() {
    awaitFired(1);
    return requests().get(0);
  }

  public void awaitFired(int times) {
    await(() -> firings.size() >= times, "did not fire " + times + " time(s)");
  }

  /** Lets everything that it holds go on, now and from now on. */
  public void release() {
    released.countDown();
  }

  /** Releases, and waits until the target has answered what was held. */
  public void releaseAndAwait() {
    release();
    await(() -> inProgress == 0, "still had a request under way");
  }

  /** Stops it from firing again. What it holds stays held. */
  public synchronized void cancel() {
    cancelled = true;
  }

  FaultAction action() {
    return action;
  }

  void awaitRelease() throws InterruptedException {
    released.await();
  }

  /** Takes one of its remaining firings, if it wants this request. */
  synchronized boolean reserve(Request request) {
    if (cancelled || remaining == 0 || !match.matches(request)) {
      return false;
    }
    remaining--;
    inProgress++;
    return true;
  }

  synchronized void fired(Request request) {
    firings.add(request);
    notifyAll();
  }

  /** Gives a firing back if it did not happen, because the target was unreachable. */
  synchronized void done(boolean fired) {
    if (!fired) {
      remaining++;
    }
    inProgress--;
    notifyAll();
  }

  private synchronized void await(BooleanSupplier condition, String otherwise) {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    try {
      while (!condition.getAsBoolean()) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          throw new IllegalStateException(
              "The fault \"%s\" %s in %d s.".formatted(action, otherwise, TIMEOUT.toSeconds()));
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting for a fault.", e);
    }
  }
}
