package io.junction.bench;

import io.junction.client.HistoryFilter;
import io.junction.local.StackException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/** The same work on a ledger and an index of ten times the size. The added rows are made by SQL. */
final class Growth {
  private static final String DATASETS =
      """
      INSERT INTO junction.datasets (id, revision, workspace_id, schema_id, name, name_key, kind, state,
                                     upstream_namespace, upstream_name, location, created_by)
      SELECT md5('d' || n)::uuid, md5('d' || n)::uuid, workspace_id, schema_id, 'filler_' || n, 'filler_' || n,
             'table', 'live', upstream_namespace, 'filler_' || n, location || n, created_by
      FROM junction.datasets, generate_series(?, ?) n WHERE name = 'grown'
      """;

  private static final String ENTRIES =
      """
      INSERT INTO junction.operations (id, workspace_id, principal, writer, verb, action, target, target_key, dataset_id,
                                       key, holds_key, sql, deadline, step, intent, outcome,
                                       snapshot_id, closed_at)
      SELECT gen_random_uuid(), workspace_id, 'user_' || n % 100, 'api', 'INSERT', 'write_data',
             'main.default.filler_' || n % 1000, 'main.default.filler_' || n % 1000, md5('d' || n % 1000)::uuid,
             md5('k' || n), true, 'INSERT INTO t VALUES (' || n || ')', now(), 'close', 'landed', 'committed', n, now()
      FROM junction.datasets, generate_series(?, ?) n WHERE name = 'grown'
      """;

  private static final int PAGE = 50;

  private record Probe(String name, int perRound, Runnable work) {}

  private final Testbed testbed;
  private final BenchReport report;
  private final int samples;
  private int tables;

  Growth(Testbed testbed, BenchReport report, int samples) {
    this.testbed = testbed;
    this.report = report;
    this.samples = samples;
  }

  void run() {
    testbed.junction("CREATE TABLE grown (id INT)");
    grow(1, 1_000, 1, 100_000);
    measure(probes());
    List<Double> small = measure(probes());
    grow(1_001, 10_000, 100_001, 1_000_000);
    measure(probes());
    List<Probe> probes = probes();
    List<Double> large = measure(probes);
    // The JVMs get faster as they run, which would hide a slowdown.
    changeLedger(Growth::shrink);
    measure(probes());
    List<Double> smallAgain = measure(probes());
    for (int i = 0; i < probes.size(); i++) {
      String work = probes.get(i).name() + ", p50, at ten times the size";
      double reference = Math.min(small.get(i), smallAgain.get(i));
      report.add(Figure.atMost(work, "ms", reference, large.get(i), 1.2));
    }
  }

  /** The write goes to a fresh table, so that both sizes meet the same history. */
  private List<Probe> probes() {
    String table = "probe_" + tables++;
    testbed.junction("CREATE TABLE " + table + " (id INT)");
    HistoryFilter page = HistoryFilter.ALL.withLimit(PAGE);
    return List.of(
        new Probe("INSERT", 1, () -> testbed.junction("INSERT INTO " + table + " VALUES (1)")),
        new Probe("History page", 20, () -> history(page)),
        new Probe("History page of a table", 20, () -> history(page.withTable("filler_7"))),
        new Probe("Ratify cycle", 1, () -> testbed.lake().admin().upkeep().ratify(true)));
  }

  private void history(HistoryFilter filter) {
    if (testbed.lake().client().history(filter).toList().size() != PAGE) {
      throw new StackException("A history page is not full.");
    }
  }

  /** The probes take turns, so that no burst of other work covers all the samples of one. */
  private List<Double> measure(List<Probe> probes) {
    Map<Probe, List<Double>> millis = new LinkedHashMap<>();
    for (int round = 0; round < samples; round++) {
      for (Probe probe : probes) {
        testbed.settle();
        Stream.generate(() -> Timings.millis(probe.work()))
            .limit(probe.perRound())
            .forEach(millis.computeIfAbsent(probe, first -> new ArrayList<>())::add);
      }
    }
    return millis.values().stream().map(each -> Timings.of(each).p50()).toList();
  }

  private void grow(int firstDataset, int lastDataset, int firstEntry, int lastEntry) {
    changeLedger(
        db -> {
          db.execute(DATASETS, firstDataset, lastDataset);
          db.execute(ENTRIES, firstEntry, lastEntry);
        });
    // The newest page holds real entries at every size.
    for (int i = 0; i < PAGE; i++) {
      testbed.junction("INSERT INTO grown VALUES (1)");
    }
  }

  private static void shrink(Handle db) {
    db.execute(
        "DELETE FROM junction.operations WHERE target LIKE '%.filler_%' AND snapshot_id > 100000");
    db.execute(
        "DELETE FROM junction.datasets WHERE substring(name FROM '^filler_([0-9]+)$')::int > 1000");
    db.execute("VACUUM FULL ANALYZE junction.operations, junction.datasets");
  }

  /** Without triggers, which would notify the worker of every row. */
  private void changeLedger(Consumer<Handle> change) {
    try (Handle db = Jdbi.open(testbed.lake().stack().jdbcUrl())) {
      db.execute("SET session_replication_role = replica");
      change.accept(db);
      db.execute("VACUUM ANALYZE");
      db.execute("CHECKPOINT");
    }
  }
}
