package io.junction.bench;

import io.junction.bench.Testbed.Samples;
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
record Contention(
    Testbed testbed, BenchReport report, int writesEach, List<SparkSession> sessions) {
  private static final int WRITERS = 8;
  private static final List<Integer> WRITER_IDS = IntStream.range(0, WRITERS).boxed().toList();
  private static final int ROUNDS = 2;
  private static final Pattern CONFLICT =
      Pattern.compile(
          "ValidationException|CommitFailedException|conflicting files|Commit failed"
              + "|Missing required files");

  Contention(Testbed testbed, BenchReport report, int writesEach) {
    this(testbed, report, writesEach, Stream.generate(testbed::newSession).limit(WRITERS).toList());
  }

  void run() {
    compare("8 writers updating one table", "hot", "UPDATE hot SET v = v + 1 WHERE id = %d", 1.0);
    compare("8 writers appending to one table", "log", "INSERT INTO log VALUES (%d, 1)", 0.7);
  }

  /** A failed write of Junction's ends the benchmark. */
  private void compare(String work, String table, String sql, double limit) {
    testbed.both("CREATE TABLE " + table + " AS SELECT id, 0L v FROM range(0, 100, 1, 1)");
    IntConsumer bare =
        round ->
            inAllWriters(
                writer -> retryOnConflict(sessions.get(writer), table, sql.formatted(writer)));
    IntConsumer junction = round -> inAllWriters(writer -> testbed.junction(sql.formatted(writer)));
    // Not counted: it warms every session.
    testbed.alternate(1, bare, junction);
    Samples millis = testbed.alternate(ROUNDS, bare, junction);
    testbed.requireEqual(table);
    report.add(
        Figure.atLeast(work, "writes/s", rate(millis.reference()), rate(millis.junction()), limit));
  }

  private void inAllWriters(IntConsumer write) {
    Waits.inParallel(
        WRITER_IDS, writer -> IntStream.range(0, writesEach).forEach(i -> write.accept(writer)));
  }

  private double rate(List<Double> millis) {
    double seconds = millis.stream().mapToDouble(Double::doubleValue).sum() / 1000;
    return WRITERS * writesEach * ROUNDS / seconds;
  }

  /** Spark's client throws checked exceptions that it does not declare. */
  private static void retryOnConflict(SparkSession session, String table, String sql) {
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
