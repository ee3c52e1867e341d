package io.junction.chaos;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;

/** Adds to a counter by overwriting its table with itself, while another engine appends to it. */
final class Overwrites implements WriteKind {
  @Override
  public Write next(int id, Random random, UnaryOperator<String> shared) {
    String table = shared.apply("counters");
    int slot = random.nextInt(SLOTS);
    String sql =
        """
        INSERT OVERWRITE %1$s SELECT slot, if(slot = %2$s, total + 1, total),
        if(slot = %2$s, concat(marks, ' %3$s'), marks) FROM %1$s\
        """
            .formatted(table, slot, id);
    return new Write(id, table, sql, List.of(new Write.Effect(slot, 1)), false);
  }

  @Override
  public Optional<Write> rival(Write first, int id) {
    return Optional.of(OwnRows.into(first.table(), id, Write.Way.ENGINE));
  }
}
