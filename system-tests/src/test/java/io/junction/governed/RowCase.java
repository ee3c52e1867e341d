package io.junction.governed;

import static java.util.stream.Collectors.joining;

import io.junction.contract.AffectedRows;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.lab.Lake;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A random table, a random change to it, and the query that gives the rows it should leave. That
 * query reads inline values, so no file, statistic or partition has a say in it.
 */
record RowCase(String table, List<String> setUp, String change, String oracle, int rows) {
  static final String COLUMNS = "id, string(a), string(b), mark";

  /** A type, a few of its values, and the partition transforms that suit it. */
  private record Kind(String type, List<String> values, List<String> transforms) {
    Kind(String type, String values, String transforms) {
      this(type, List.of(values.split(";", -1)), List.of(transforms.split(";", -1)));
    }

    String value(Random random) {
      return "CAST('%s' AS %s)".formatted(pick(random, values), type);
    }

    String valueOrNull(Random random) {
      return random.nextInt(3) == 0 ? "CAST(NULL AS " + type + ")" : value(random);
    }
  }

  /** NaN is left out: Iceberg's file statistics skip it, in queries too. */
  private static final List<Kind> KINDS =
      List.of(
          new Kind("STRING", "a;ab;b;;é", "a;truncate(1, a);bucket(2, a)"),
          new Kind("INT", "-1;0;1;11", "a;truncate(10, a);bucket(2, a)"),
          new Kind("BIGINT", "-5;0;9007199254740993", "a;bucket(2, a)"),
          new Kind("BOOLEAN", "true;false", "a"),
          new Kind("DOUBLE", "-1.5;0.5;Infinity", "a"),
          new Kind("DECIMAL(9,2)", "-0.01;0;10.50", "a;truncate(100, a)"),
          new Kind("DATE", "1969-12-31;2026-01-01;2026-01-31", "a;months(a);years(a)"),
          new Kind(
              "TIMESTAMP",
              "1969-12-31 23:59:59;2026-01-01 00:00:00;2026-01-01 10:30:00",
              "a;days(a);hours(a)"));

  static RowCase of(long seed, int number) {
    Random random = new Random(new SplittableRandom(seed + number).nextLong());
    String table = "t" + number;
    Kind a = pick(random, KINDS);
    Kind b = pick(random, KINDS);
    boolean required = random.nextInt(6) == 0;
    int rows = 3 + random.nextInt(4);
    String values =
        IntStream.range(0, rows)
            .mapToObj(
                id ->
                    "(%d, %s, %s, 0)"
                        .formatted(
                            id,
                            required ? a.value(random) : a.valueOrNull(random),
                            b.valueOrNull(random)))
            .collect(joining(", ", "VALUES ", " AS v(id, a, b, mark)"));
    String layout =
        """
        %s TBLPROPERTIES ('write.distribution-mode' = 'none', 'format-version' = '%d', \
        'write.delete.mode' = '%3$s', 'write.update.mode' = '%3$s', 'write.merge.mode' = '%3$s')"""
            .formatted(
                random.nextInt(3) == 0 ? "" : "PARTITIONED BY (" + pick(random, a.transforms) + ")",
                random.nextInt(4) == 0 ? 3 : 2,
                random.nextBoolean() ? "copy-on-write" : "merge-on-read");
    String files =
        "SELECT /*+ REPARTITION_BY_RANGE(%d, id) */ * FROM %s"
            .formatted(pick(random, List.of(1, 2, rows, rows)), values);
    List<String> setUp =
        required
            ? List.of(
                "CREATE TABLE %s (id INT, a %s NOT NULL, b %s, mark INT) %s"
                    .formatted(table, a.type, b.type, layout),
                "INSERT INTO " + table + " " + files)
            : List.of("CREATE TABLE %s %s AS %s".formatted(table, layout, files));

    if (random.nextBoolean()) {
      // A row that was deleted before must be neither counted nor restored.
      setUp =
          Stream.concat(
                  setUp.stream()
                      .map(
                          sql ->
                              sql.replace(
                                  "AS v(id",
                                  ", (99, %s, NULL, 0) AS v(id".formatted(a.value(random)))),
                  Stream.of("DELETE FROM " + table + " WHERE id = 99"))
              .toList();
    }
    String condition = condition(random, a, b, 2);
    String judged = "(SELECT *, CASE WHEN %s THEN 1 ELSE 0 END AS hit FROM %s)";
    String from = " FROM " + judged.formatted(condition, values);
    String select = "SELECT id, string(a), string(b), ";
    return switch (random.nextInt(5)) {
      case 0 ->
          new RowCase(
              table,
              setUp,
              "UPDATE " + table + " SET mark = 1 WHERE " + condition,
              select + "hit" + from,
              rows);
      case 1 ->
          new RowCase(
              table,
              setUp,
              "MERGE INTO %s USING (SELECT id AS k FROM range(2)) s ON id = k WHEN MATCHED AND (%s) THEN UPDATE SET mark = 1 WHEN NOT MATCHED BY SOURCE AND (%2$s) THEN DELETE"
                  .formatted(table, condition),
              select + "hit" + from + " WHERE id < 2 OR hit = 0",
              rows);
      default ->
          new RowCase(
              table,
              setUp,
              random.nextInt(6) == 0
                  ? "MERGE INTO %s USING (SELECT id AS k FROM range(9)) s ON id = k AND (%s) WHEN MATCHED THEN DELETE"
                      .formatted(table, condition)
                  : "DELETE FROM " + table + " WHERE " + condition,
              select + "0" + from + " WHERE hit = 0",
              rows);
    };
  }

  private static String condition(Random random, Kind a, Kind b, int depth) {
    int shape = random.nextInt(depth == 0 ? 4 : 8);
    if (shape < 3) {
      return comparison(random, "a", a);
    } else if (shape == 3) {
      return comparison(random, "b", b);
    }
    String left = condition(random, a, b, depth - 1);
    return shape == 4
        ? "NOT (" + left + ")"
        : "(%s) %s (%s)"
            .formatted(left, shape == 5 ? "AND" : "OR", condition(random, a, b, depth - 1));
  }

  private static String comparison(Random random, String column, Kind kind) {
    List<String> forms =
        new ArrayList<>(
            List.of(
                "@ = #",
                "@ <> #",
                "@ <> #",
                "@ < #",
                "@ <= #",
                "@ > #",
                "@ >= #",
                "@ <=> #",
                "@ IN (#, $)",
                "@ NOT IN (#)",
                "@ NOT IN (#, $)",
                "@ BETWEEN # AND $",
                "@ IS NULL",
                "@ IS NOT NULL",
                "@ <> # AND @ IS NOT NULL"));
    if (kind.type.equals("STRING")) {
      forms.addAll(List.of("@ LIKE 'a%'", "@ NOT LIKE 'a%'", "@ NOT LIKE 'a%' AND @ IS NOT NULL"));
    } else if (kind.type.equals("BOOLEAN")) {
      forms.addAll(List.of("@", "NOT @", "@ = false", "@ IS NOT TRUE"));
    }
    return pick(random, forms)
        .replace("@", column)
        .replace("#", kind.value(random))
        .replace("$", kind.valueOrNull(random));
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Runs the case, and says what went wrong, if anything did. */
  Optional<String> run(Lake lake) {
    try {
      return compare(lake);
    } catch (RuntimeException | AssertionError e) {
      return Optional.of("Could not run " + this + ": " + e);
    }
  }

  private Optional<String> compare(Lake lake) {
    setUp.forEach(lake::ok);
    Statement changed = lake.sql(change);
    List<String> expected = lake.lab().spark().rows(oracle).stream().sorted().toList();
    List<String> actual = lake.rows(table, COLUMNS).stream().sorted().toList();
    AffectedRows counts =
        new AffectedRows(
            0, expected.stream().filter(row -> row.endsWith("|1")).count(), rows - expected.size());
    if (changed.error() == null && actual.equals(expected)) {
      return counts.equals(changed.affectedRows())
          ? undone(lake, changed)
          : Optional.of("Counted %s for %s in %s".formatted(changed.affectedRows(), counts, this));
    }
    String what =
        changed.error() != null
            ? "Failed with " + changed.error()
            : actual.size() < expected.size() ? "Lost a row" : "Wrong rows";
    return Optional.of(
        "%s%n  %s%n  %s%n  expected %s%n  found    %s"
            .formatted(what, String.join("; ", setUp), change, expected, actual));
  }

  /** Every row must be back, unmarked. */
  private Optional<String> undone(Lake lake, Statement changed) {
    if (changed.outcome() == Outcome.NO_OP) {
      return Optional.empty();
    }
    Statement undo = lake.client().undo(changed.id());
    List<String> actual = lake.rows(table, "id, mark").stream().sorted().toList();
    return actual.equals(IntStream.range(0, rows).mapToObj(id -> id + "|0").toList())
        ? Optional.empty()
        : Optional.of("The undo (%s) left %s in %s".formatted(undo.error(), actual, this));
  }
}
