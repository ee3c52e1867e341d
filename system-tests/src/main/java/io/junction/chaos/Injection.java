package io.junction.chaos;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** Injects one fault, and returns once it has been lifted. */
@FunctionalInterface
interface Injection {
  /**
   * Injects it, or waits for the chance to.
   *
   * @param wanted turns false when no more chances will come
   * @return what it hit, or empty if it took no effect
   */
  Optional<String> run(Random random, BooleanSupplier wanted) throws InterruptedException;

  static <T> T oneOf(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  static Duration between(Random random, Duration min, Duration max) {
    return Duration.ofMillis(random.nextLong(min.toMillis(), max.toMillis()));
  }
}
