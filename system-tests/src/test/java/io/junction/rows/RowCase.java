package io.junction.rows;

/**
 * A random statement, and the query over inline values that says what it should do.
 *
 * @param oracle for a query, its rows. For a write, the rows that it leaves: with the mark 1 if
 *     they were updated, and 2 if they were inserted
 */
record RowCase(String sql, boolean writes, String oracle) {
  /** Tells apart all values, such as the two zeros, and NULL from a struct of NULLs. */
  static final String COLUMNS = "id, hex(string(a)), hex(string(b)), mark";

  private static final String TWICE = "(SELECT id % 3 AS k FROM range(0, 6, 1, 2)) s";

  static RowCase of(RandomTable table, Dice dice) {
    String condition = condition(table, dice, dice.below(3));
    return dice.below(5) < 2 ? query(table, dice, condition) : write(table, dice, condition);
  }

  private static RowCase query(RandomTable table, Dice dice, String condition) {
    String leaf = table.a.leaf();
    // Either zero is a right minimum.
    String plus = table.a.kind.isFloat() ? " + 0" : "";
    String query =
        switch (dice.below(8)) {
          case 0 -> "SELECT count(*) FROM § WHERE " + condition;
          case 1 ->
              "SELECT count(%s), hex(string(min(%1$s)%s)), hex(string(max(%1$s)%2$s)) FROM §"
                  .formatted(leaf, plus);
          case 2 ->
              "SELECT id, a IS NULL, hex(string(%s)) FROM § WHERE %s".formatted(leaf, condition);
          case 3 ->
              "SELECT id FROM § JOIN (SELECT array(%s, %s)[int(id)] AS k FROM range(9) WHERE id < 2) ON %s = k"
                  .formatted(table.a.constant(), table.a.constant(), leaf);
          default -> "SELECT " + COLUMNS + " FROM § WHERE " + condition;
        };
    return new RowCase(query.replace("§", table.name), false, query.replace("§", table.inline()));
  }

  private static RowCase write(RandomTable table, Dice dice, String condition) {
    String name = table.name;
    return switch (dice.below(12)) {
      case 0, 1 ->
          write(table, "UPDATE " + name + " SET mark = 1 WHERE " + condition, condition, "false");
      case 2 ->
          write(
              table,
              "UPDATE %s SET mark = 1 WHERE (%s) AND id IN (SELECT id FROM range(4))"
                  .formatted(name, condition),
              "(" + condition + ") AND id < 4",
              "false");
      case 3 ->
          write(
              table,
              "MERGE INTO %s USING (SELECT id AS k FROM range(2)) s ON id = k WHEN MATCHED AND (%s) THEN UPDATE SET mark = 1 WHEN NOT MATCHED BY SOURCE AND (%2$s) THEN DELETE"
                  .formatted(name, condition),
              condition,
              "(" + condition + ") AND id >= 2");
      case 4 ->
          write(
              table,
              "MERGE INTO %s USING %s ON id = k AND (%s) WHEN MATCHED THEN DELETE"
                  .formatted(name, TWICE, condition),
              "false",
              "(" + condition + ") AND id < 3");
      case 5 ->
          write(
              table,
              "MERGE INTO %s USING %s ON id = k WHEN NOT MATCHED BY SOURCE AND (%s) THEN DELETE"
                  .formatted(name, TWICE, condition),
              "false",
              "(" + condition + ") AND id >= 3");
      case 6, 7 -> overwrite(table, condition);
      default -> write(table, "DELETE FROM " + name + " WHERE " + condition, "false", condition);
    };
  }

  private static RowCase overwrite(RandomTable table, String condition) {
    String row = table.newRow();
    String sql = "INSERT INTO %s REPLACE WHERE %s %s".formatted(table.name, condition, row);
    String kept = write(table, sql, "false", condition).oracle();
    return new RowCase(sql, true, "%s UNION ALL SELECT %s FROM (%s)".formatted(kept, COLUMNS, row));
  }

  private static RowCase write(RandomTable table, String sql, String updated, String deleted) {
    return new RowCase(
        sql,
        true,
        "SELECT %s FROM (SELECT id, a, b, if(%s, 1, 0) AS mark, if(%s, 1, 0) AS gone FROM %s) WHERE gone = 0"
            .formatted(COLUMNS, updated, deleted, table.inline()));
  }

  private static String condition(RandomTable table, Dice dice, int depth) {
    if (depth == 0) {
      return (dice.oneIn(5) ? table.b : table.a).comparison();
    }
    String left = condition(table, dice, depth - 1);
    return dice.oneIn(4)
        ? "NOT (" + left + ")"
        : "(%s) %s (%s)"
            .formatted(left, dice.pick("AND", "OR"), condition(table, dice, dice.below(depth)));
  }
}
