package io.junction.simulation;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The transactions of the ledger and the index in memory. Each runs alone, or not at all. */
final class MemoryTransactions {
  private final Nemesis nemesis;
  private final Runnable check;
  private final Deque<Runnable> rollback = new ArrayDeque<>();
  private final List<Runnable> afterCommit = new ArrayList<>();
  private boolean running;

  /** The check runs after each commit. */
  MemoryTransactions(Nemesis nemesis, Runnable check) {
    this.nemesis = nemesis;
    this.check = check;
  }

  <T> T run(Supplier<T> work) {
    if (running) {
      return work.get();
    }
    nemesis.step();
    T result;
    boolean wrote;
    List<Runnable> hooks;
    running = true;
    try {
      result = nemesis.atomically(work);
      wrote = !rollback.isEmpty();
      hooks = List.copyOf(afterCommit);
      rollback.clear();
    } finally {
      running = false;
      rollback.forEach(Runnable::run);
      rollback.clear();
      afterCommit.clear();
    }
    if (wrote) {
      check.run();
      if (nemesis.strikes(Fault.LOST_LEDGER_REPLY)) {
        throw Nemesis.unavailable();
      }
    }
    hooks.forEach(Runnable::run);
    return result;
  }

  void afterCommit(Runnable work) {
    afterCommit.add(work);
  }

  /** Sets a row, or with null deletes it. */
  <K, V> void put(Map<K, V> rows, K key, V value) {
    run(
        () -> {
          V before = rows.get(key);
          rollback.push(() -> rows.compute(key, (k, v) -> before));
          return rows.compute(key, (k, v) -> value);
        });
  }
}
