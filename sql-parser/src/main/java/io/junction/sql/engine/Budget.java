package io.junction.sql.engine;

import io.junction.sql.facts.SqlRefusal;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one parse may use. The loops of lexer, parser and plan walk call {@link #tick}, which stops
 * them by throwing. Time is the thread's CPU time, so that a busy machine refuses no more than an
 * idle one.
 */
final class Budget {
  static final Duration ALLOWANCE = Duration.ofMillis(1500);

  /**
   * Levels of recursion. They are counted, because a real stack overflow inside a static
   * initializer would leave that class unusable for every later statement.
   */
  static final int MAX_DEPTH = 2000;

  /** Each parsed token extends the deadline, so only a parse that makes no progress times out. */
  private static final long NANOS_PER_TOKEN = 20_000;

  private static final int TICKS_PER_CHECK = 256;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private long deadline;
  private int ticks;
  private int depth;
  private @Nullable SqlRefusal stopped;

  Budget(Duration allowance) {
    deadline = now() + allowance.toNanos();
  }

  void tick() {
    if (++ticks % TICKS_PER_CHECK == 0 && now() > deadline) {
      throw stop(Refusals.tooLarge("The SQL takes too long to parse."));
    }
  }

  void tokenParsed() {
    deadline += NANOS_PER_TOKEN;
  }

  void descend() {
    tick();
    if (++depth > MAX_DEPTH) {
      throw stop(Refusals.tooDeep());
    }
  }

  void ascend() {
    depth--;
  }

  /** Remembers the reason, which the parser's listeners can replace while they unwind. */
  SqlRefusal stop(SqlRefusal reason) {
    stopped = reason;
    return reason;
  }

  Optional<SqlRefusal> stopped() {
    return Optional.ofNullable(stopped);
  }

  private static long now() {
    return THREADS.isCurrentThreadCpuTimeSupported() && THREADS.isThreadCpuTimeEnabled()
        ? THREADS.getCurrentThreadCpuTime()
        : System.nanoTime();
  }
}
