package io.junction.bench;

import io.junction.local.StackException;
import io.junction.local.Waits;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.connect.SparkSession;

/** Eight writers on one table. The baseline sends a statement again when it meets a conflict. */
final class Contention {
  private static final int WRITERS = 8;
  private static final int ROUNDS = 2;
  private static final Pattern CONFLICT =
      Pattern.compile(
          "ValidationException|CommitFailedException|conflicting files|Commit failed"
              + "|Missing required files");

  private final Testbed testbed;
  private final BenchReport report;
  private final int writesEach;
  private final List<SparkSession> sessions;

  Contention(Testbed testbed, BenchReport report, int writesEach) {
    this.testbed = testbed;
    this.report = report;
    this.writesEach = writesEach;
    sessions = Stream.generate(testbed::newSession).limit(WRITERS).toList();
  }

  void run() {
    compare("8 writers updating one table", "hot", "UPDATE hot SET v = v + 1 WHERE id = %d", 1.0);
    compare("8 writers appending to one table", "log", "INSERT INTO log VALUES (%d, 1)", 0.7);
  }

  /** A failed write of Junction's ends the benchmark. */
  private void compare(String work, String table, String sql, double limit) {
    testbed.both("CREATE TABLE " + table + " AS SELECT id, 0L v FROM range(0, 100, 1, 1)");
    IntConsumer bare = writer -> untilItLands(sessions.get(writer), table, sql.formatted(writer));
    IntConsumer junction = writer -> testbed.junction(sql.formatted(writer));
    // Untimed, to warm every session.
    seconds(bare);
    seconds(junction);
    double bareSeconds = 0;
    double junctionSeconds = 0;
    for (int round = 0; round < ROUNDS; round++) {
      for (boolean bareNow : List.of(round % 2 == 0, round % 2 != 0)) {
        if (bareNow) {
          bareSeconds += seconds(bare);
        } else {
          junctionSeconds += seconds(junction);
        }
      }
    }
    testbed.requireEqual(table);
    int writes = WRITERS * writesEach * ROUNDS;
    report.add(
        Figure.atLeast(work, "writes/s", writes / bareSeconds, writes / junctionSeconds, limit));
  }

  private double seconds(IntConsumer write) {
    testbed.settle();
    List<Integer> writers = IntStream.range(0, WRITERS).boxed().toList();
    long start = System.nanoTime();
    Waits.inParallel(
        writers, writer -> IntStream.range(0, writesEach).forEach(i -> write.accept(writer)));
    return (System.nanoTime() - start) / 1e9;
  }

  /** Spark's client throws checked exceptions that it does not declare. */
  private static void untilItLands(SparkSession session, String table, String sql) {
    while (true) {
      try {
        var unused = session.sql(sql);
        return;
      } catch (Exception e) {
        if (ExceptionUtils.stream(e)
            .noneMatch(cause -> CONFLICT.matcher(cause.toString()).find())) {
          throw new StackException("The baseline failed on " + table + ": " + e, e);
        }
      }
    }
  }
}
