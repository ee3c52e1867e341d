package io.junction.local;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Waiting without checked exceptions. */
final class Waits {
  private Waits() {}

  static void sleep(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  static StackException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new StackException("Interrupted while waiting for the stack.", cause);
  }

  /** Runs the tasks at once. Returns when all are done, or throws as soon as one fails. */
  static void inParallel(List<Runnable> tasks) {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      CompletionService<Boolean> results = new ExecutorCompletionService<>(threads);
      List<Future<Boolean>> pending = new ArrayList<>();
      tasks.forEach(task -> pending.add(results.submit(task, true)));
      for (int i = 0; i < pending.size(); i++) {
        results.take().get();
      }
    } catch (InterruptedException e) {
      throw interrupted(e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof StackException known
          ? known
          : new StackException("The stack failed: " + e.getCause(), e);
    } finally {
      threads.shutdownNow();
    }
  }
}
