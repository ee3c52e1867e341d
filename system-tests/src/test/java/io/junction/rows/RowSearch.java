package io.junction.rows;

import java.util.ArrayList;
import java.util.List;
import org.assertj.core.util.Throwables;

/** Runs random statements on random tables, and compares them with the same on inline values. */
public final class RowSearch {
  /** What is searched. Each row is its values, joined by {@code |}. */
  public interface Engine {
    void run(String sql);

    List<String> query(String sql);

    /** Runs a query that reads no table. */
    List<String> evaluate(String sql);

    /** Runs a write, and gives its reported counts. */
    Counts write(String table, String sql);

    /** Takes back the last write. */
    void undo(String table);
  }

  public record Counts(long inserted, long updated, long deleted) {}

  private final Engine engine;
  private final long seed;

  public RowSearch(Engine engine, long seed) {
    this.engine = engine;
    this.seed = seed;
  }

  /** Makes the table of this number, runs cases on it, and describes those that went wrong. */
  public List<String> misses(int number, int cases) {
    Dice dice = new Dice(seed, number);
    RandomTable table = new RandomTable("t" + number, dice);
    List<String> misses = new ArrayList<>();
    String sql = "";
    try {
      table.setUp.forEach(engine::run);
      for (int i = 0; i < cases; i++) {
        RowCase next = RowCase.of(table, dice);
        sql = next.sql();
        String miss = next.writes() ? write(table, next) : compare(next.sql(), expected(next));
        if (!miss.isEmpty()) {
          misses.add(describe(number, table, sql, miss));
        }
      }
    } catch (Exception | AssertionError e) {
      Throwable cause = Throwables.getRootCause(e);
      misses.add(describe(number, table, sql, Throwables.getStackTrace(cause == null ? e : cause)));
    }
    return misses;
  }

  private String write(RandomTable table, RowCase write) {
    List<String> expected = expected(write);
    long inserted = expected.stream().filter(row -> row.endsWith("|2")).count();
    Counts right =
        new Counts(
            inserted,
            expected.stream().filter(row -> row.endsWith("|1")).count(),
            table.size + inserted - expected.size());
    Counts reported = engine.write(table.name, write.sql());
    String miss = compare("SELECT " + RowCase.COLUMNS + " FROM " + table.name, expected);
    engine.undo(table.name);
    return miss.isEmpty() && !reported.equals(right)
        ? "counted " + reported + " for " + right
        : miss;
  }

  private List<String> expected(RowCase next) {
    return engine.evaluate(next.oracle()).stream().sorted().toList();
  }

  private String compare(String query, List<String> expected) {
    List<String> found = engine.query(query).stream().sorted().toList();
    return found.equals(expected) ? "" : "expected %s%n  found    %s".formatted(expected, found);
  }

  private String describe(int number, RandomTable table, String sql, String miss) {
    return "Seed %d, table %d:%n  %s%n  %s%n  %s%n"
        .formatted(seed, number, String.join(";\n  ", table.setUp), sql, miss);
  }
}
