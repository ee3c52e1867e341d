package io.junction.local;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.function.FailableConsumer;

/** Waiting without checked exceptions. */
public final class Waits {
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

  /** Runs the task for all items at once. Throws as soon as it fails for one. */
  public static <T> void inParallel(List<T> items, FailableConsumer<T, InterruptedException> task) {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      CompletionService<T> results = new ExecutorCompletionService<>(threads);
      for (T item : items) {
        var unused = results.submit(() -> Failable.accept(task, item), item);
      }
      for (int i = 0; i < items.size(); i++) {
        results.take().get();
      }
    } catch (InterruptedException e) {
      throw interrupted(e);
    } catch (ExecutionException e) {
      throw Failable.rethrow(e.getCause());
    } finally {
      threads.shutdownNow();
    }
  }
}
