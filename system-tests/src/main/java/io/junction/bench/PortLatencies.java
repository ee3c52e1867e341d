package io.junction.bench;

import io.junction.bench.Testbed.Samples;
import io.junction.lab.Lake;
import io.junction.local.StackException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Statements over the SQL port, against the same over HTTP. */
record PortLatencies(Lake lake, BenchReport report, int rounds) {
  private static final double LIMIT = 1.1;
  private static final int WARM_UP_ROUNDS = 40;

  /** The same after both sides, since the port does not name a write's workflow to wait for. */
  private static final Duration PAUSE = Duration.ofMillis(120);

  private static final String SELECT = "SELECT id, note FROM port_read WHERE id < 10";
  private static final List<String> ANSWER =
      IntStream.range(0, 10).mapToObj(id -> id + "|note " + id).toList();

  void run() {
    lake.ok(
        "CREATE TABLE port_written (id BIGINT, note STRING)",
        "CREATE TABLE port_read AS SELECT id, concat('note ', id) note FROM range(0, 100, 1, 1)");
    try (PortClient port = new PortClient(lake)) {
      compare("INSERT", round -> lake.ok(insert(round)), round -> port.run(insert(round)));
      compare("SELECT", round -> check(lake.query(SELECT)), round -> check(port.run(SELECT)));
    }
    int written = lake.rows("port_written").size();
    if (written != 2 * (WARM_UP_ROUNDS + rounds)) {
      throw new StackException("The table port_written has " + written + " rows.");
    }
  }

  private void compare(String verb, IntConsumer http, IntConsumer port) {
    Testbed.alternate(WARM_UP_ROUNDS, () -> {}, http, port);
    Samples millis =
        Testbed.alternate(rounds, () -> LockSupport.parkNanos(PAUSE.toNanos()), http, port);
    report.add(
        Figure.atMost(
            verb + " over the SQL port, against HTTP, p50",
            "ms",
            Timings.of(millis.reference()).p50(),
            Timings.of(millis.junction()).p50(),
            LIMIT));
  }

  private static String insert(int round) {
    return "INSERT INTO port_written VALUES (%d, 'note %d')".formatted(round, round);
  }

  private static void check(List<String> rows) {
    if (!rows.stream().sorted().toList().equals(ANSWER)) {
      throw new StackException("The answer to " + SELECT + " is " + rows);
    }
  }
}
