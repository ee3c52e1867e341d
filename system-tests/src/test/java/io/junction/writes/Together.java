package io.junction.writes;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Runs calls at the same moment. */
final class Together {
  private Together() {}

  static <T> List<T> run(int count, IntFunction<T> call) {
    ExecutorService threads = Executors.newFixedThreadPool(count);
    Phaser start = new Phaser(count);
    try {
      List<CompletableFuture<T>> calls =
          IntStream.range(0, count)
              .mapToObj(
                  i ->
                      CompletableFuture.supplyAsync(
                          () -> {
                            start.arriveAndAwaitAdvance();
                            return call.apply(i);
                          },
                          threads))
              .toList();
      return calls.stream().map(CompletableFuture::join).toList();
    } finally {
      threads.shutdownNow();
    }
  }
}
