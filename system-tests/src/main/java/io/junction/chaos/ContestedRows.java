package io.junction.chaos;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;

/** Adds a row unless its slot has one, while another engine does the same for that slot. */
final class ContestedRows implements WriteKind {
  @Override
  public Write next(int id, Random random, UnaryOperator<String> shared) {
    return ifFree(id, shared.apply("contested"), SLOTS + id, Write.Way.SQL);
  }

  @Override
  public Optional<Write> rival(Write first, int id) {
    return Optional.of(ifFree(id, first.table(), first.effects().get(0).slot(), Write.Way.ENGINE));
  }

  private static Write ifFree(int id, String table, int slot, Write.Way way) {
    String sql =
        "INSERT INTO %1$s SELECT %2$s, 1, '%3$s' WHERE NOT EXISTS (SELECT 1 FROM %1$s WHERE slot = %2$s)"
            .formatted(table, slot, id);
    return new Write(id, table, sql, List.of(new Write.Effect(slot, 1)), false, way, true);
  }
}
