package io.junction.port.wire;

import java.time.Duration;

/** Whether any client is in the middle of its work, which takes several calls in a row. */
final class Activity {
  private int calls;
  private long lastEnded = System.nanoTime();

  synchronized void begin() {
    calls++;
  }

  synchronized void end() {
    calls--;
    lastEnded = System.nanoTime();
  }

  synchronized boolean quietFor(Duration time) {
    return calls == 0 && System.nanoTime() - lastEnded >= time.toNanos();
  }
}
