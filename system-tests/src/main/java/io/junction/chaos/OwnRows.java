package io.junction.chaos;

import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;

/** Adds a row that no other write has, in one of the ways that a row can come. */
record OwnRows(String tables, Write.Way way) implements WriteKind {
  @Override
  public Write next(int id, Random random, UnaryOperator<String> shared) {
    return into(shared.apply(tables), id, way);
  }

  static Write into(String table, int id, Write.Way way) {
    int slot = SLOTS + id;
    String sql = "INSERT INTO %s VALUES (%s, 1, '%s')".formatted(table, slot, id);
    return new Write(id, table, sql, List.of(new Write.Effect(slot, 1)), false, way, false);
  }
}
