package io.junction.simulation;

import io.junction.commit.append.Waiter;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/**
 * Runs processes one at a time on a simulated clock. Each has a thread, so that it can stop in the
 * middle of the real code, but only the seed decides which runs next.
 */
final class Scheduler implements Waiter {
  /** Unwinds the processes that are left once one has failed. */
  private static final class Stopped extends Error {
    private static final long serialVersionUID = 1L;
  }

  private record Alarm(long millis, long order, Runnable resume) {}

  /** Snapshots have the real time, so all of them come before every deadline. */
  private static final Instant START = Instant.parse("3000-01-01T00:00:00Z");

  private static final Duration MAX_RUN = Duration.ofMinutes(30);
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "simulated-process");
            thread.setDaemon(true);
            return thread;
          });

  private final PriorityQueue<Alarm> alarms =
      new PriorityQueue<>(Comparator.comparingLong(Alarm::millis).thenComparingLong(Alarm::order));
  private final Map<String, Alarm> wakeable = new HashMap<>();
  private final Semaphore done = new Semaphore(0);
  private long millis;
  private long order;
  private Throwable failure;

  Instant now() {
    return START.plusMillis(millis);
  }

  @Override
  public long millis() {
    return millis;
  }

  /** Whether the calling process is the only one. */
  boolean alone() {
    return alarms.isEmpty();
  }

  void spawn(long delayMillis, Runnable process) {
    set(delayMillis, () -> THREADS.execute(() -> runToEnd(process)));
  }

  void sleep(long delayMillis) {
    sleepUnlessWoken("", delayMillis);
  }

  void sleepUnlessWoken(String name, long delayMillis) {
    Semaphore turn = new Semaphore(0);
    wakeable.put(name, set(delayMillis, turn::release));
    resumeNext();
    turn.acquireUninterruptibly();
    if (failure != null) {
      throw new Stopped();
    } else if (millis > MAX_RUN.toMillis()) {
      throw new Violation(Violation.Promise.SETTLES, "The run has not ended after " + MAX_RUN);
    }
  }

  @Override
  public void await(CompletableFuture<?> signal, Duration limit) {
    if (!signal.isDone()) {
      String name = "signal " + order;
      var unused = signal.thenRun(() -> wake(name));
      sleepUnlessWoken(name, limit.toMillis());
    }
  }

  void wake(String name) {
    Alarm alarm = wakeable.remove(name);
    if (alarm != null && alarms.remove(alarm)) {
      set(0, alarm.resume());
    }
  }

  /** Runs until no process is left. Returns what the first to fail threw. */
  Optional<Throwable> run() {
    resumeNext();
    done.acquireUninterruptibly();
    return Optional.ofNullable(failure);
  }

  private Alarm set(long delayMillis, Runnable resume) {
    Alarm alarm = new Alarm(millis + delayMillis, order++, resume);
    alarms.add(alarm);
    return alarm;
  }

  private void runToEnd(Runnable process) {
    try {
      if (failure == null) {
        process.run();
      }
    } catch (RuntimeException | Error e) {
      failure = failure == null ? e : failure;
    }
    resumeNext();
  }

  private void resumeNext() {
    Alarm next = alarms.poll();
    if (next == null) {
      done.release();
    } else {
      millis = failure == null ? next.millis() : millis;
      next.resume().run();
    }
  }
}
