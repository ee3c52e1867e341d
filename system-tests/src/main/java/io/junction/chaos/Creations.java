package io.junction.chaos;

import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;

/** CREATE TABLE AS SELECT. One in three fails in its second task, while the first writes a file. */
final class Creations implements WriteKind {
  static final String ERROR = "meant to fail";

  @Override
  public Write next(int id, Random random, UnaryOperator<String> shared) {
    String table = "made_" + id;
    boolean doomed = random.nextInt(3) == 0;
    String total = doomed ? "if(id = 1, raise_error('" + ERROR + "'), 1L)" : "1L";
    String sql =
        "CREATE TABLE %s AS SELECT int(id) slot, %s total, '%s' marks FROM range(0, 2, 1, 2)"
            .formatted(table, total, id);
    return new Write(
        id, table, sql, List.of(new Write.Effect(0, 1), new Write.Effect(1, 1)), doomed);
  }
}
