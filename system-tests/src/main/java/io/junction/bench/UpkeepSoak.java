package io.junction.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.junction.bench.SmallWrites.Verb;
import io.junction.bench.Testbed.Samples;
import io.junction.contract.Statement;
import io.junction.lab.Entry;
import io.junction.lab.Lab;
import io.junction.lab.Lake;
import io.junction.lab.Setup;
import io.junction.local.StackException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.StreamSupport;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;

/** Small writes in a row to one table, which only the schedule looks after, on default settings. */
final class UpkeepSoak {
  /** So that each tenth of the writes has the same mix. */
  static final int STEP = 100;

  private static final String TABLE = "soaked";
  private static final String COPY = "fresh";
  private static final long SEED = 1;
  private static final double LIMIT = 1.2;
  private static final Duration SETTLE_LIMIT = Duration.ofMinutes(3);
  private static final Duration QUIET = Duration.ofSeconds(10);
  private static final Duration PAUSE = Duration.ofMillis(120);

  /** A tenth of the writes: their time, and the table that they left. */
  private record Tenth(double seconds, long snapshotId, List<String> rows) {}

  private final Lake lake;
  private final BenchReport report;
  private final int writes;
  private final int samples;
  private final SmallWrites model = new SmallWrites(TABLE, SEED);
  private final Path directory;
  private final StorageGrowth growth;

  UpkeepSoak(Lab lab, BenchReport report, int writes, int samples) {
    this.report = report;
    this.writes = writes;
    this.samples = samples;
    // The empty setting takes the lab's fault proxy out of the path.
    lab.use(Setup.USUAL.with("JUNCTION_FACE_URL", ""));
    lake = lab.newLake("upkeep");
    // As in any new workspace but a lab's.
    lake.setMaintenance(true);
    lake.ok("CREATE TABLE " + TABLE + " " + SmallWrites.COLUMNS);
    directory = lake.inspector().directory().resolve(lake.upstreamName(TABLE));
    growth = new StorageGrowth(directory, writes);
  }

  void run() {
    List<Tenth> tenths = new ArrayList<>();
    for (int done = 0; done < writes; done += writes / 10) {
      tenths.add(write(done + 1, done + writes / 10));
    }
    String work = "The last %d writes, against the second %<d".formatted(writes / 10);
    report.add(Figure.atMost(work, "s", tenths.get(1).seconds(), tenths.get(9).seconds(), LIMIT));
    growth.figures().forEach(report::add);

    long waited = settle().toSeconds();
    report.note(
        "The schedule %s after %d s."
            .formatted(settled() ? "had settled" : "had NOT settled", waited));
    describeTable();
    lake.ok("CREATE TABLE %s AS SELECT /*+ COALESCE(1) */ * FROM %s".formatted(COPY, TABLE));
    compareReads("Reading all rows", "SELECT * FROM ");
    compareReads("Summing all rows", "SELECT sum(hash(*)) FROM ");

    requireRows("Junction", lake.query("SELECT * FROM " + TABLE), model.rows());
    requireRows("Plain Spark", lake.rows(TABLE), model.rows());
    requireRows("The copy", lake.rows(COPY), model.rows());
    // Storage must not have been saved by giving up the past.
    for (Tenth tenth : tenths) {
      String past = "SELECT * FROM %s VERSION AS OF %d".formatted(TABLE, tenth.snapshotId());
      requireRows(past, lake.query(past), tenth.rows());
    }
    report.note("The rows are the model's, now and as of each tenth of the writes.");
  }

  /** Only the statements are timed, and not the looks at storage between them. */
  private Tenth write(int first, int last) {
    StepTimers before = StepTimers.read(lake);
    Map<Verb, List<Double>> millis = new EnumMap<>(Verb.class);
    long snapshotId = 0;
    for (int i = first; i <= last; i++) {
      SmallWrites.Write write = model.next();
      long start = System.nanoTime();
      Statement ended = lake.ok(write.sql());
      double took = (System.nanoTime() - start) / 1e6;
      millis.computeIfAbsent(write.verb(), verb -> new ArrayList<>()).add(took);
      snapshotId = requireNonNull(ended.snapshotId(), write.sql());
      growth.after(i);
    }
    double seconds = millis.values().stream().flatMap(List::stream).reduce(0.0, Double::sum) / 1000;
    String work = "Writes %d to %d".formatted(first, last);
    report.note(String.format(Locale.ROOT, "%s: %.1f s. %s", work, seconds, latencies(millis)));
    describeTable();
    report.add(work, StepTimers.read(lake).since(before, work, last - first + 1));
    return new Tenth(seconds, snapshotId, model.rows());
  }

  private static String latencies(Map<Verb, List<Double>> millis) {
    return millis.entrySet().stream()
        .map(
            verb -> {
              Timings times = Timings.of(verb.getValue());
              return String.format(
                  Locale.ROOT, "%s %.0f, %.0f", verb.getKey(), times.p50(), times.p95());
            })
        .collect(joining("; ", "p50, p95 in ms: ", ""));
  }

  private void describeTable() {
    Table table = lake.inspector().table(TABLE);
    Map<String, String> head = table.currentSnapshot().summary();
    report.note("    Stored: " + StorageUse.of(directory).text());
    report.note(
        "    In use: %s data files, %s delete files, %d snapshots. Upkeep so far: %s"
            .formatted(
                head.get(SnapshotSummary.TOTAL_DATA_FILES_PROP),
                head.get(SnapshotSummary.TOTAL_DELETE_FILES_PROP),
                StreamSupport.stream(table.snapshots().spliterator(), false).count(),
                upkeep().stream()
                    .collect(
                        groupingBy(
                            entry -> entry.verb() + " " + entry.outcome().code(),
                            TreeMap::new,
                            counting()))));
  }

  /** Waits until upkeep has left one data file and has gone quiet, or to the limit. */
  private Duration settle() {
    Instant start = Instant.now();
    while (Instant.now().isBefore(start.plus(SETTLE_LIMIT)) && !settled()) {
      LockSupport.parkNanos(Duration.ofSeconds(2).toNanos());
    }
    return Duration.between(start, Instant.now());
  }

  private boolean settled() {
    Map<String, String> head = lake.inspector().table(TABLE).currentSnapshot().summary();
    Instant quietSince = Instant.now().minus(QUIET);
    return "1".equals(head.get(SnapshotSummary.TOTAL_DATA_FILES_PROP))
        && upkeep().stream()
            .allMatch(entry -> entry.closedAt() != null && entry.closedAt().isBefore(quietSince));
  }

  private List<Entry> upkeep() {
    return lake.inspector().entries().stream().filter(Entry::isUpkeep).toList();
  }

  /** The first half of the rounds warms the JVMs, which have run no query yet. */
  private void compareReads(String work, String query) {
    Samples millis =
        Testbed.alternate(
            2 * samples,
            () -> LockSupport.parkNanos(PAUSE.toNanos()),
            round -> lake.query(query + COPY),
            round -> lake.query(query + TABLE));
    double fresh = Timings.of(millis.reference().subList(samples, 2 * samples)).p50();
    double soaked = Timings.of(millis.junction().subList(samples, 2 * samples)).p50();
    report.add(Figure.atMost(work + ", p50, against a fresh copy", "ms", fresh, soaked, LIMIT));
  }

  private static void requireRows(String reader, List<String> found, List<String> expected) {
    if (!found.stream().sorted().toList().equals(expected)) {
      throw new StackException(
          "%s gives %d rows that are not the model's %d."
              .formatted(reader, found.size(), expected.size()));
    }
  }
}
