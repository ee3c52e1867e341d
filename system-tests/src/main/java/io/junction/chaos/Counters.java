package io.junction.chaos;

import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;

/** Adds to a counter, which takes reading it first. */
final class Counters implements WriteKind {
  @Override
  public Write next(int id, Random random, UnaryOperator<String> shared) {
    String table = shared.apply("counters");
    int slot = random.nextInt(SLOTS);
    String sql =
        "UPDATE %s SET total = total + 1, marks = concat(marks, ' %s') WHERE slot = %s"
            .formatted(table, id, slot);
    return new Write(id, table, sql, List.of(new Write.Effect(slot, 1)), false);
  }
}
