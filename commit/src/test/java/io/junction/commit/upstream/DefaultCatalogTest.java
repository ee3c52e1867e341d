package io.junction.commit.upstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.Commit;
import io.junction.commit.Draft;
import io.junction.commit.storage.Storage;
import io.junction.ledger.db.Database;
import io.junction.ledger.db.PostgresAddress;
import io.junction.postgres.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.types.Types;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The default catalog and the ledger, in databases that are set up unlike the local stack's. */
class DefaultCatalogTest {
  private static final TableIdentifier ORDERS = TableIdentifier.of("sales", "orders");
  private static final TableIdentifier LINES = TableIdentifier.of("sales", "lines");
  private static final Schema COLUMNS =
      new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));
  private static final UpdateTableRequest CHANGE =
      new UpdateTableRequest(
          List.of(), List.of(new MetadataUpdate.SetProperties(Map.of("changed", "yes"))));

  @AutoClose private static final TestPostgres POSTGRES = new TestPostgres();

  @TempDir Path warehouse;
  private PostgresAddress address;
  private Database ledger;
  private JdbcUpstream upstream;

  @BeforeAll
  static void createUsers() throws SQLException {
    asAdmin("CREATE USER app; CREATE USER junction");
  }

  @AfterEach
  void stopWorker() {
    upstream.close();
    ledger.close();
  }

  @ParameterizedTest
  @CsvSource({"off, on", "local, on", "remote_apply, remote_apply"})
  void everySessionCommitsDurablyAndReadsWhatIsCommitted(String byDefault, String pinned)
      throws SQLException {
    newDatabase(
        "app",
        "synchronous_commit = " + byDefault,
        "default_transaction_isolation = 'repeatable read'");
    startWorker();
    String settings =
        "current_setting('synchronous_commit') || ', ' || current_setting('transaction_isolation')";
    try (JdbcCatalog direct = plainCatalog("junction", "?currentSchema=junction")) {
      direct.createTable(ORDERS, COLUMNS);
    }
    // Each row records the settings of the session that inserts it.
    ledger.run(h -> h.execute("CREATE TABLE seen (settings text DEFAULT " + settings + ")"));
    ledger.run(
        h ->
            h.execute(
                """
                CREATE FUNCTION watch() RETURNS trigger LANGUAGE plpgsql
                  AS 'BEGIN INSERT INTO seen DEFAULT VALUES; RETURN NULL; END';
                CREATE TRIGGER watch AFTER UPDATE ON iceberg_tables EXECUTE FUNCTION watch()
                """));

    upstream.commit(ORDERS, CHANGE);
    ledger.inTransaction(h -> h.execute("INSERT INTO seen DEFAULT VALUES"));

    assertThat(column("SELECT settings FROM seen"))
        .containsExactly(pinned + ", read committed", pinned + ", read committed");
  }

  @Test
  void itsTablesAreInTheLedgersSchemaWhateverTheUserIsCalled() throws SQLException {
    newDatabase("app");
    startWorker();

    assertThat(upstream.namespaces(Namespace.empty())).isEmpty();
    assertThat(column("SELECT schemaname::text FROM pg_tables WHERE tablename LIKE 'iceberg%'"))
        .containsExactly("junction", "junction");
  }

  @ParameterizedTest
  @CsvSource({"app, false", "junction, false", "junction, true", "app, true"})
  void whatAnEarlierWorkerStoredIsFoundAndStaysOneCatalog(String user, boolean hasOwnSchema)
      throws SQLException {
    newDatabase(user);
    if (hasOwnSchema) {
      // As far as the schema went before the migrations made the catalog's tables.
      Flyway.configure()
          .dataSource(address.jdbcUrl(), user, "")
          .schemas("junction", "app")
          .locations("classpath:io/junction/ledger/migrations")
          .target("6")
          .load()
          .migrate();
    }
    try (JdbcCatalog earlier = plainCatalog("junction", "")) {
      earlier.createNamespace(Namespace.of("empty"));
      String location = earlier.createTable(ORDERS, COLUMNS).location();

      startWorker();

      assertThat(upstream.load(ORDERS).orElseThrow().location()).isEqualTo(location);
      assertThat(upstream.namespaces(Namespace.empty())).contains(Namespace.of("empty"));
      upstream.commit(ORDERS, CHANGE);
      assertThat(earlier.loadTable(ORDERS).properties()).containsEntry("changed", "yes");
      assertThat(column("SELECT table_name FROM junction.iceberg_tables"))
          .containsExactly("orders");

      earlier.createTable(LINES, COLUMNS);
      upstream.commitAll(List.of(append(ORDERS, 1), append(LINES, 1)));
      assertThat(earlier.loadTable(LINES).snapshots()).hasSize(1);
    }
  }

  @Test
  void anotherProgramsCatalogIsLeftAlone() throws SQLException {
    newDatabase("app");
    try (JdbcCatalog theirs = plainCatalog("theirs", "")) {
      theirs.createTable(ORDERS, COLUMNS);
    }
    startWorker();

    assertThat(column("SELECT table_name FROM junction.iceberg_tables")).isEmpty();
    assertThat(column("SELECT table_name FROM public.iceberg_tables")).containsExactly("orders");
  }

  @Test
  void aTableOnOtherStorageFailsWithTheReason() throws SQLException {
    newDatabase("app");
    startWorker();
    ledger.run(
        h ->
            h.execute(
                "INSERT INTO iceberg_tables VALUES ('junction', 'sales', 'orders', 'gs://b/t/metadata/1.metadata.json')"));

    assertThatThrownBy(() -> upstream.load(ORDERS))
        .isInstanceOf(Storage.Unreachable.class)
        .hasMessageContaining("gs://b/t");
  }

  @Test
  void aCommitToSeveralTablesKeepsTheirFilesAsIcebergWould() throws Exception {
    startWithTwoTables(
        Map.of(
            TableProperties.METADATA_COMPRESSION, "gzip",
            TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
            TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "1"));

    upstream.commitAll(List.of(append(ORDERS, 3), append(LINES, 1)));
    String before = load(ORDERS).metadataFileLocation();
    upstream.commitAll(List.of(append(ORDERS, 2), asserting(LINES)));

    TableMetadata orders = load(ORDERS);
    assertThat(orders.currentSnapshot().sequenceNumber()).isEqualTo(5);
    assertThat(orders.metadataFileLocation()).matches(".*/00002-[-0-9a-f]+\\.gz\\.metadata\\.json");
    assertThat(orders.previousFiles()).extracting(entry -> entry.file()).containsExactly(before);
    assertThat(column("SELECT previous_metadata_location FROM iceberg_tables"))
        .containsExactlyInAnyOrder(before, load(LINES).previousFiles().get(0).file());
    assertThat(metadataFiles()).isEqualTo(4);
  }

  @Test
  void aTableThatHasMovedOrCannotTakeItsUpdateStopsThemAll() throws Exception {
    startWithTwoTables(Map.of());
    UpdateTableRequest stale = append(ORDERS, 1);
    upstream.commit(ORDERS, append(ORDERS, 1));
    UpdateTableRequest numberUsed = append(ORDERS, 1);
    upstream.commit(ORDERS, append(ORDERS, 1));
    UpdateTableRequest lines = append(LINES, 1);

    assertThatThrownBy(() -> upstream.commitAll(List.of(lines, stale)))
        .isInstanceOf(CommitFailedException.class);
    assertThatThrownBy(
            () -> upstream.commitAll(List.of(lines, updating(ORDERS, numberUsed.updates()))))
        .isInstanceOf(CommitFailedException.class);
    assertThatThrownBy(
            () ->
                upstream.commitAll(
                    List.of(
                        lines, updating(ORDERS, List.of(new MetadataUpdate.SetCurrentSchema(7))))))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> upstream.commitAll(List.of(lines, lines)))
        .hasMessageContaining("once");

    assertThat(load(LINES).snapshots()).isEmpty();
    assertThat(metadataFiles()).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTableThatMovesJustBeforeTheSwapStopsThemAll(boolean changed) throws Exception {
    startWithTwoTables(Map.of());
    UpdateTableRequest orders = changed ? append(ORDERS, 1) : asserting(ORDERS);

    assertThatThrownBy(
            () ->
                upstream.commitAll(
                    List.of(
                        orders,
                        after(() -> upstream.commit(ORDERS, append(ORDERS, 2)), append(LINES, 1)))))
        .isInstanceOf(CommitFailedException.class);

    assertThat(load(ORDERS).snapshots()).hasSize(2);
    assertThat(load(LINES).snapshots()).isEmpty();
    assertThat(metadataFiles()).isEqualTo(3);
  }

  @Test
  void aCommitWhoseAssertionsStillHoldIsMadeAgainOnTheNewMetadata() throws Exception {
    startWithTwoTables(Map.of());

    upstream.commitAll(
        List.of(append(ORDERS, 1), after(() -> upstream.commit(ORDERS, CHANGE), append(LINES, 1))));

    assertThat(load(ORDERS).properties()).containsEntry("changed", "yes");
    assertThat(load(ORDERS).snapshots()).hasSize(1);
    assertThat(load(LINES).snapshots()).hasSize(1);
    assertThat(metadataFiles()).isEqualTo(5);
  }

  @Test
  void snapshotsThatWereStagedLongAgoLandAfterANewerChange() throws Exception {
    startWithTwoTables(Map.of());
    String staged =
        UpdateTableRequestParser.toJson(append(ORDERS, 2))
            .replaceAll("(\"timestamp-ms\":)\\d+", "$1" + (System.currentTimeMillis() - 3_600_000));

    upstream.commitAll(List.of(UpdateTableRequestParser.fromJson(staged), append(LINES, 1)));

    assertThat(load(ORDERS).snapshots()).hasSize(2);
  }

  @Test
  void aSwapThatThePoolRepeatsIsNotTakenForLost() throws Exception {
    startWithTwoTables(Map.of());
    try (JdbcClientPool losingTheReply =
        new JdbcClientPool(
            address.jdbcUrl() + "?currentSchema=junction", Map.of("jdbc.user", "app")) {
          @Override
          public <R> R run(Action<R, Connection, SQLException> action)
              throws SQLException, InterruptedException {
            super.run(action);
            return super.run(action);
          }
        }) {
      MetadataPointers.Swap swap =
          new MetadataPointers.Swap(ORDERS, load(ORDERS).metadataFileLocation(), "next");

      assertThatThrownBy(() -> new MetadataPointers("junction", losingTheReply).swap(List.of(swap)))
          .isInstanceOf(CommitStateUnknownException.class);
    }
    assertThat(column("SELECT metadata_location FROM iceberg_tables")).contains("next");
  }

  /** A late copy of a create can land while its directory is being deleted. */
  @Test
  void aTableWhoseMetadataIsGoneIsStillDropped() throws SQLException {
    startWithTwoTables(Map.of());
    new Storage(warehouse.toString(), null).io().deleteFile(load(ORDERS).metadataFileLocation());
    upstream.close();
    upstream = new JdbcUpstream(address, new Storage(warehouse.toString(), null));
    UpstreamGateway gateway = new UpstreamGateway(() -> upstream, true);

    gateway.dropIfPresent(ORDERS);

    assertThat(gateway.tables(ORDERS.namespace())).containsExactly(LINES);
  }

  @Test
  void racingCommitsLandWholeAndAReaderNeverSeesHalf() throws Exception {
    startWithTwoTables(Map.of());
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<Future<?>> writers =
          Stream.of(List.of(ORDERS, LINES), List.of(LINES, ORDERS))
              .flatMap(order -> Stream.of(order, order))
              .<Future<?>>map(order -> threads.submit(() -> appendToAll(order, 8)))
              .toList();
      while (!writers.stream().allMatch(Future::isDone)) {
        assertThat(
                column(
                    "SELECT DISTINCT substring(metadata_location, '/(\\d{5})-') FROM iceberg_tables"))
            .hasSize(1);
      }
      for (Future<?> writer : writers) {
        writer.get();
      }
    } finally {
      threads.shutdownNow();
    }

    assertThat(load(ORDERS).snapshots()).hasSize(32);
    assertThat(load(LINES).snapshots()).hasSize(32);
    assertThat(metadataFiles()).isEqualTo(2 * 33);
  }

  private void appendToAll(List<TableIdentifier> tables, int times) {
    int left = times;
    while (left > 0) {
      try {
        upstream.commitAll(tables.stream().map(table -> append(table, 1)).toList());
        left--;
      } catch (CommitFailedException expected) {
        // Another writer came first.
      }
    }
  }

  /** Adds empty snapshots to main, which must be where it is now. */
  private UpdateTableRequest append(TableIdentifier table, int snapshots) {
    TableMetadata base = load(table);
    Commit commit = Commit.to(base).assertingMain(base);
    for (int i = 0; i < snapshots; i++) {
      TableMetadata staged = commit.applyTo(base);
      Snapshot next =
          new Draft(staged, new Storage(warehouse.toString(), null).io())
              .table()
              .newFastAppend()
              .apply();
      commit = new Commit(commit.requirements(), commit.addingToMain(staged, next).updates());
    }
    return UpdateTableRequest.create(table, commit.requirements(), commit.updates());
  }

  private UpdateTableRequest asserting(TableIdentifier table) {
    return append(table, 0);
  }

  private static UpdateTableRequest updating(TableIdentifier table, List<MetadataUpdate> updates) {
    return UpdateTableRequest.create(table, List.of(), updates);
  }

  /** The same request, which lets a rival commit when its assertions are first checked. */
  private static UpdateTableRequest after(Runnable rival, UpdateTableRequest request) {
    AtomicBoolean ran = new AtomicBoolean();
    UpdateRequirement hook =
        new UpdateRequirement() {
          @Override
          public void validate(TableMetadata base) {
            if (!ran.getAndSet(true)) {
              rival.run();
            }
          }
        };
    return UpdateTableRequest.create(request.identifier(), List.of(hook), request.updates());
  }

  private TableMetadata load(TableIdentifier table) {
    return upstream.load(table).orElseThrow();
  }

  private long metadataFiles() throws IOException {
    try (Stream<Path> files = Files.walk(warehouse)) {
      return files.filter(file -> file.toString().endsWith(".metadata.json")).count();
    }
  }

  private void startWithTwoTables(Map<String, String> properties) throws SQLException {
    newDatabase("app");
    startWorker();
    try (JdbcCatalog direct = plainCatalog("junction", "?currentSchema=junction")) {
      Stream.of(ORDERS, LINES)
          .forEach(table -> direct.buildTable(table, COLUMNS).withProperties(properties).create());
    }
  }

  private void newDatabase(String owner, String... defaults) throws SQLException {
    String name = "d" + UUID.randomUUID().toString().replace("-", "");
    asAdmin("CREATE DATABASE " + name + " OWNER " + owner);
    for (String setting : defaults) {
      asAdmin("ALTER DATABASE " + name + " SET " + setting);
    }
    address = PostgresAddress.parse(POSTGRES.url(owner, name));
  }

  private void startWorker() {
    ledger = new Database(address);
    ledger.migrate();
    upstream = new JdbcUpstream(address, new Storage(warehouse.toString(), null));
  }

  /** Iceberg's catalog as it comes, which makes its tables wherever the search path leads. */
  private JdbcCatalog plainCatalog(String name, String options) {
    JdbcCatalog catalog =
        new JdbcCatalog(unused -> new Storage(warehouse.toString(), null).io(), null, true);
    catalog.initialize(
        name,
        Map.of(
            "uri",
            address.jdbcUrl() + options,
            "jdbc.user",
            address.user(),
            "jdbc.schema-version",
            "V1",
            "warehouse",
            warehouse.toString()));
    return catalog;
  }

  private List<String> column(String sql) {
    return ledger.query(h -> h.select(sql).mapTo(String.class).list());
  }

  private static void asAdmin(String sql) throws SQLException {
    try (Connection admin = POSTGRES.connectAsAdmin();
        Statement statement = admin.createStatement()) {
      statement.execute(sql);
    }
  }
}
