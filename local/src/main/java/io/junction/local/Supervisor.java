package io.junction.local;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Starts a child again whenever it dies, with growing pauses while that fails. */
final class Supervisor {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration MAX_PAUSE = Duration.ofSeconds(30);

  private final Consumer<String> notices;

  /** An id is published once its process is ready, so scripts can wait for it to change. */
  private final Map<String, Long> pids = new TreeMap<>();

  private volatile boolean stopped;

  Supervisor(Consumer<String> notices) {
    this.notices = notices;
  }

  /** Watches running children. Publishes their process ids now, and after each restart. */
  synchronized void watch(List<Child> children, Consumer<Map<String, Long>> publish) {
    if (stopped) {
      return;
    }
    children.forEach(child -> pids.put(child.name(), child.pid()));
    publish.accept(new TreeMap<>(pids));
    // Each child gets a thread, because one's restart may have to wait for another's.
    for (Child child : children) {
      Thread thread = new Thread(() -> keepAlive(child, publish), "watch-" + child.name());
      thread.setDaemon(true);
      thread.start();
    }
  }

  /** After this returns, nothing more is reported or published. */
  synchronized void stop() {
    stopped = true;
  }

  private void keepAlive(Child child, Consumer<Map<String, Long>> publish) {
    while (!stopped) {
      if (child.awaitExit(MAX_PAUSE)) {
        report(
            "%s exited with status %d. Restarting it.".formatted(child.name(), child.exitStatus()));
        restart(child, publish);
      }
    }
  }

  private void restart(Child child, Consumer<Map<String, Long>> publish) {
    Duration pause = FIRST_PAUSE;
    while (!stopped) {
      try {
        child.start();
        restarted(child, publish);
        return;
      } catch (StackException e) {
        report(e.getMessage() + "\nTrying again in " + pause.toSeconds() + " s.");
        Waits.sleep(pause);
        pause = Collections.min(List.of(pause.multipliedBy(2), MAX_PAUSE));
      }
    }
  }

  private synchronized void restarted(Child child, Consumer<Map<String, Long>> publish) {
    if (!stopped) {
      pids.put(child.name(), child.pid());
      publish.accept(new TreeMap<>(pids));
      notices.accept(child.name() + " is ready again.");
    }
  }

  private synchronized void report(String notice) {
    if (!stopped) {
      notices.accept(notice);
    }
  }
}
