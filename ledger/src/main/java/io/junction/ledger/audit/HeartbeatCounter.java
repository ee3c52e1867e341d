package io.junction.ledger.audit;

import java.time.Duration;
import java.util.Optional;

/** One worker's counts since its last heartbeat. */
final class HeartbeatCounter {
  private static final int STATEMENTS_PER_HEARTBEAT = 50;

  /** The counts over the last {@code period}. */
  record Heartbeat(Duration period, int verdicts, int unmeasured) {}

  private long sinceNanos = System.nanoTime();
  private long allVerdicts;
  private int verdicts;
  private int unmeasured;

  /** Counts a statement, and gives the heartbeat that is due with it, if one is. */
  synchronized Optional<Heartbeat> count(boolean verdict) {
    boolean due;
    if (verdict) {
      verdicts++;
      due = ++allVerdicts == 1 || allVerdicts % STATEMENTS_PER_HEARTBEAT == 0;
    } else {
      due = ++unmeasured == STATEMENTS_PER_HEARTBEAT;
    }
    if (!due) {
      return Optional.empty();
    }
    long now = System.nanoTime();
    Heartbeat heartbeat = new Heartbeat(Duration.ofNanos(now - sinceNanos), verdicts, unmeasured);
    sinceNanos = now;
    verdicts = 0;
    unmeasured = 0;
    return Optional.of(heartbeat);
  }
}
