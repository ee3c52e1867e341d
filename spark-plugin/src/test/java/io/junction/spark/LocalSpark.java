package io.junction.spark;

import static java.util.stream.Collectors.joining;

import io.junction.rows.RowSearch;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;

/** A session of a Spark in this JVM, with the plugin, whose tables are kept in memory. */
final class LocalSpark implements RowSearch.Engine {
  private static final SparkSession ROOT =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.plugins", JunctionPlugin.class.getName())
          .config("spark.ui.enabled", "false")
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.sql.warehouse.dir", "target/spark-warehouse")
          .config("spark.sql.session.timeZone", "UTC")
          .config("spark.sql.shuffle.partitions", "2")
          .config("spark.sql.datetime.java8API.enabled", "true")
          .config("spark.sql.artifact.isolation.enabled", "false")
          // Compiling a plan takes longer than running it on a few rows.
          .config("spark.sql.codegen.wholeStage", "false")
          .config("spark.sql.codegen.factoryMode", "NO_CODEGEN")
          .getOrCreate();

  private static final AtomicInteger SESSIONS = new AtomicInteger();

  final SparkSession session = ROOT.newSession();
  private final String catalog = "lake" + SESSIONS.incrementAndGet();
  private Snapshot beforeLastWrite;

  LocalSpark() {
    this(JunctionCatalog.class);
  }

  /** With {@link SparkCatalog} itself, the tables behave as they do without the plugin. */
  LocalSpark(Class<? extends SparkCatalog> type) {
    String key = "spark.sql.catalog." + catalog;
    session.conf().set(key, type.getName());
    session.conf().set(key + ".catalog-impl", InMemoryCatalog.class.getName());
    session.conf().set(key + ".warehouse", "/" + catalog);
    session.conf().set(key + ".default-namespace", "db");
    session.conf().set(key + ".cache-enabled", "false");
    session.conf().set("spark.sql.defaultCatalog", catalog);
    session.conf().set("spark.junction.user", "ana");
    SparkSession.setActiveSession(session);
    run("CREATE SCHEMA db");
  }

  @Override
  public void run(String sql) {
    session.sql(sql);
  }

  void runAll(String statements) {
    List.of(statements.split(";", -1)).forEach(this::run);
  }

  @Override
  public List<String> query(String sql) {
    return session.sql(sql).collectAsList().stream().map(LocalSpark::text).toList();
  }

  @Override
  public List<String> evaluate(String sql) {
    return query(sql);
  }

  @Override
  public RowSearch.Counts write(String table, String sql) {
    beforeLastWrite = table(table).currentSnapshot();
    run(sql);
    Snapshot after = table(table).currentSnapshot();
    if (after.equals(beforeLastWrite)) {
      return new RowSearch.Counts(0, 0, 0);
    }
    Map<String, String> summary = after.summary();
    return new RowSearch.Counts(
        Long.parseLong(summary.get("junction.inserted-records")),
        Long.parseLong(summary.get("junction.updated-records")),
        Long.parseLong(summary.get("junction.deleted-records")));
  }

  @Override
  public void undo(String table) {
    table(table).manageSnapshots().setCurrentSnapshot(beforeLastWrite.snapshotId()).commit();
  }

  Table table(String name) {
    return iceberg().loadTable(TableIdentifier.of("db", name));
  }

  /** For the types that SQL cannot declare. */
  void create(String name, Schema schema) {
    iceberg().createTable(TableIdentifier.of("db", name), schema);
  }

  private Catalog iceberg() {
    return ((SparkCatalog) session.sessionState().catalogManager().catalog(catalog))
        .icebergCatalog();
  }

  private static String text(Row row) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> String.valueOf(row.get(i)))
        .collect(joining("|"));
  }
}
