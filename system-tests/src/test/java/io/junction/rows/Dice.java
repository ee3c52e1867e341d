package io.junction.rows;

import java.util.List;
import java.util.SplittableRandom;

/** The seeded choices of one table and its cases. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed, int table) {
    random = new SplittableRandom(new SplittableRandom(seed).nextLong() + table).split();
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean oneIn(int chances) {
    return below(chances) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  String pick(String... choices) {
    return pick(List.of(choices));
  }
}
