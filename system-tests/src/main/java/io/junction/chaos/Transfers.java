package io.junction.chaos;

import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;

/** Moves an amount between two accounts in one MERGE, and marks both. */
final class Transfers implements WriteKind {
  @Override
  public Write next(int id, Random random, UnaryOperator<String> shared) {
    String table = shared.apply("accounts");
    int from = random.nextInt(SLOTS);
    int to = (from + 1 + random.nextInt(SLOTS - 1)) % SLOTS;
    int amount = 1 + random.nextInt(100);
    String sql =
        """
        MERGE INTO %s a USING (SELECT * FROM VALUES (%s, %s), (%s, %s) AS v(slot, amount)) t
        ON a.slot = t.slot
        WHEN MATCHED THEN UPDATE SET total = a.total + t.amount, marks = concat(a.marks, ' %s')\
        """
            .formatted(table, from, -amount, to, amount, id);
    List<Write.Effect> effects =
        List.of(new Write.Effect(from, -amount), new Write.Effect(to, amount));
    return new Write(id, table, sql, effects, false);
  }
}
