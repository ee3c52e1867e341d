package io.junction.bench;

import java.util.List;

/** The durations of one kind of work, in milliseconds. */
record Timings(int samples, double p50, double p95) {

  static Timings of(List<Double> millis) {
    List<Double> sorted = millis.stream().sorted().toList();
    return new Timings(sorted.size(), percentile(sorted, 50), percentile(sorted, 95));
  }

  static double millis(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }

  /** By nearest rank. */
  private static double percentile(List<Double> sorted, int percent) {
    return sorted.get((sorted.size() * percent + 99) / 100 - 1);
  }
}
