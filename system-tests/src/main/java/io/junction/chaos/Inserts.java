package io.junction.chaos;

import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;

/** Appends a row that no other write has. */
final class Inserts implements WriteKind {
  @Override
  public Write next(int id, Random random, UnaryOperator<String> shared) {
    String table = shared.apply("inserts");
    int slot = SLOTS + id;
    String sql = "INSERT INTO %s VALUES (%s, 1, '%s')".formatted(table, slot, id);
    return new Write(id, table, sql, List.of(new Write.Effect(slot, 1)), false);
  }
}
