package io.junction.http;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/** Runs a few tasks at a time on a shared pool. The others wait in order, without a thread. */
final class LimitedExecutor implements Executor {
  private final Executor pool;
  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private int free;

  LimitedExecutor(Executor pool, int threads) {
    this.pool = pool;
    this.free = threads;
  }

  @Override
  public synchronized void execute(Runnable task) {
    waiting.add(task);
    startNext();
  }

  private synchronized void finished() {
    free++;
    startNext();
  }

  private void startNext() {
    if (free > 0 && !waiting.isEmpty()) {
      Runnable task = waiting.remove();
      pool.execute(
          () -> {
            try {
              task.run();
            } finally {
              finished();
            }
          });
      free--;
    }
  }
}
