package io.junction.commit.upstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.storage.Storage;
import io.junction.ledger.db.Database;
import io.junction.ledger.db.PostgresAddress;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.types.Types;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The default catalog and the ledger, in databases that are set up unlike the local stack's. */
class DefaultCatalogTest {
  private static final TableIdentifier ORDERS = TableIdentifier.of("sales", "orders");
  private static final Schema COLUMNS =
      new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));
  private static final UpdateTableRequest CHANGE =
      new UpdateTableRequest(
          List.of(), List.of(new MetadataUpdate.SetProperties(Map.of("changed", "yes"))));

  private static EmbeddedPostgres postgres;

  @TempDir Path warehouse;
  private PostgresAddress address;
  private Database ledger;
  private JdbcUpstream upstream;

  @BeforeAll
  static void startPostgres() throws IOException, SQLException {
    postgres = EmbeddedPostgres.builder().setServerConfig("listen_addresses", "127.0.0.1").start();
    asAdmin("CREATE USER app; CREATE USER junction");
  }

  @AfterAll
  static void stopPostgres() throws IOException {
    postgres.close();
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
                "CREATE RULE watch AS ON UPDATE TO iceberg_tables DO ALSO INSERT INTO seen DEFAULT VALUES"));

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

  private void newDatabase(String owner, String... defaults) throws SQLException {
    String name = "d" + UUID.randomUUID().toString().replace("-", "");
    asAdmin("CREATE DATABASE " + name + " OWNER " + owner);
    for (String setting : defaults) {
      asAdmin("ALTER DATABASE " + name + " SET " + setting);
    }
    address =
        PostgresAddress.parse(
            "postgresql://%s:unused@127.0.0.1:%d/%s".formatted(owner, postgres.getPort(), name));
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
    try (Connection admin = postgres.getPostgresDatabase().getConnection();
        Statement statement = admin.createStatement()) {
      statement.execute(sql);
    }
  }
}
