package io.junction.bench;

import io.junction.bench.BenchReport.StepTime;
import io.junction.bench.Testbed.Samples;
import io.junction.contract.StatementRequest;
import io.junction.local.StackException;
import java.util.List;
import java.util.UUID;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** A script of ten writes, against the same ten sent through Junction one by one. */
record Scripts(Testbed testbed, BenchReport report, int rounds) {
  private static final int WARM_UP_ROUNDS = 2;
  private static final List<String> TABLES = List.of("orders", "stock", "totals");
  private static final String SINGLE = "single";
  private static final String SCRIPT = "script";

  /** Takes a side's prefix, and an id that is new in each round. Every statement changes a row. */
  private static final String WRITES =
      """
      INSERT INTO %1$s_orders VALUES (%2$d, 5), (%2$d + 1, 7)
      UPDATE %1$s_stock SET v = v - 5 WHERE id = 1
      INSERT INTO %1$s_stock VALUES (%2$d, 9)
      UPDATE %1$s_orders SET v = v + 1 WHERE id = %2$d
      MERGE INTO %1$s_totals t USING (SELECT * FROM %1$s_orders WHERE id >= %2$d) s ON t.id = s.id \
      WHEN MATCHED THEN UPDATE SET v = t.v + s.v WHEN NOT MATCHED THEN INSERT *
      DELETE FROM %1$s_orders WHERE id = %2$d + 1
      INSERT INTO %1$s_orders VALUES (%2$d + 2, 3)
      UPDATE %1$s_totals SET v = v + 1 WHERE id = 2
      MERGE INTO %1$s_stock t USING (SELECT 3L id, 4L v) s ON t.id = s.id \
      WHEN MATCHED THEN UPDATE SET v = t.v + s.v
      DELETE FROM %1$s_totals WHERE id = %2$d + 1
      """;

  void run() {
    for (String table : TABLES) {
      for (String side : List.of(SINGLE, SCRIPT)) {
        testbed.junction(
            "CREATE TABLE %s_%s AS SELECT id, 0L v FROM range(0, 100, 1, 1)"
                .formatted(side, table));
      }
    }
    Samples millis = testbed.alternate(WARM_UP_ROUNDS + rounds, this::oneByOne, this::asScript);
    List<StepTime> single = stepsOf("One by one, for each write", this::oneByOne);
    List<StepTime> script = stepsOf("Script, for each write", this::asScript);
    TABLES.forEach(this::requireEqual);
    report.add(
        Figure.atMost(
            "Script of 10 writes, against one by one, p50",
            "ms",
            median(millis.reference()),
            median(millis.junction()),
            1.0));
    Stream.of(single, script).forEach(steps -> report.add(steps.get(0).work(), steps));
  }

  /** Runs one more round of a side, between two readings of the worker's timers. */
  private List<StepTime> stepsOf(String work, IntConsumer side) {
    testbed.settle();
    StepTimers before = StepTimers.read(testbed.lake());
    side.accept(WARM_UP_ROUNDS + rounds);
    testbed.settle();
    return StepTimers.read(testbed.lake()).since(before, work, writes(SINGLE, 0).size());
  }

  private void oneByOne(int round) {
    writes(SINGLE, round).forEach(testbed::junction);
  }

  private void asScript(int round) {
    String script = String.join(";\n", writes(SCRIPT, round));
    testbed.junction(StatementRequest.script(script), UUID.randomUUID().toString());
  }

  private static List<String> writes(String side, int round) {
    return WRITES.formatted(side, 100 + 10 * round).lines().toList();
  }

  private static double median(List<Double> millis) {
    return Timings.of(millis.subList(WARM_UP_ROUNDS, millis.size())).p50();
  }

  /** Each round leaves a row or two more in every table. */
  private void requireEqual(String table) {
    List<List<String>> sides =
        Stream.of(SINGLE, SCRIPT)
            .map(side -> testbed.lake().rows(side + "_" + table).stream().sorted().toList())
            .toList();
    if (!sides.get(0).equals(sides.get(1)) || sides.get(0).size() < 100 + WARM_UP_ROUNDS + rounds) {
      throw new StackException("The two tables " + table + " are not as they should be: " + sides);
    }
  }
}
