package io.junction.service.maintenance;

import com.google.inject.Guice;
import com.google.inject.Injector;
import io.javalin.Javalin;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.JdbcUpstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.face.Face;
import io.junction.ledger.Lifetimes;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Tokens;
import io.junction.ledger.audit.Auditor;
import io.junction.ledger.db.Database;
import io.junction.ledger.db.PostgresAddress;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.query.Queries;
import io.junction.postgres.TestPostgres;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.types.Types;

/**
 * A face on real PostgreSQL and the given storage, with an engine on it and one that bypasses it.
 */
final class CleanLake implements AutoCloseable {
  static final Schema COLUMNS =
      new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));

  final Storage storage;
  final Database db;
  final Workspace workspace;
  final JdbcCatalog bypass;

  private final TestPostgres postgres;
  private final Injector parts;
  private final Javalin face;
  private final RESTSessionCatalog sessions;
  private final Catalog engine;

  CleanLake(Storage storage) throws IOException {
    this.storage = storage;
    postgres = new TestPostgres();
    PostgresAddress address = postgres.address();
    db = postgres.ledger();
    parts =
        Guice.createInjector(
            binder -> {
              binder.bind(Database.class).toInstance(db);
              binder.bind(Storage.class).toInstance(storage);
              binder
                  .bind(UpstreamGateway.class)
                  .toInstance(new UpstreamGateway(() -> new JdbcUpstream(address, storage), true));
              binder.bind(MeterRegistry.class).toInstance(new SimpleMeterRegistry());
              binder
                  .bind(Tokens.class)
                  .toInstance(new Tokens(db, new Workspaces(db, new Schemas(db)), null));
              Duration day = Duration.ofDays(1);
              binder.bind(Lifetimes.class).toInstance(new Lifetimes(day, day, day));
              binder.bind(Auditor.Mode.class).toInstance(Auditor.Mode.ENFORCE);
              binder.bind(Ledger.Waker.class).toInstance(workflowId -> {});
              binder
                  .bind(Queries.Retention.class)
                  .toInstance(new Queries.Retention(Duration.ofHours(1), Long.MAX_VALUE));
            });
    face = get(Face.class).start("127.0.0.1", 0, 500);
    get(Workspaces.class).create("lake");
    workspace = get(Workspaces.class).named("lake");
    get(Grants.class).grant("ed", Role.OWNER, workspace);

    sessions =
        new RESTSessionCatalog(
            config ->
                HTTPClient.builder(config)
                    .uri(config.get("uri"))
                    .withHeaders(RESTUtil.configHeaders(config))
                    .build(),
            (context, config) -> storage.io());
    sessions.initialize(
        "engine",
        Map.of(
            "uri",
            faceAddress(),
            "header.Authorization",
            "Bearer " + get(Tokens.class).create(workspace, "ed", false).token(),
            "rest-metrics-reporting-enabled",
            "false"));
    engine = sessions.asCatalog(SessionCatalog.SessionContext.createEmpty());

    bypass = new JdbcCatalog(config -> storage.io(), null, false);
    bypass.initialize(
        "junction",
        Map.of(
            "uri",
            address.jdbcUrl(),
            "jdbc.user",
            "postgres",
            "jdbc.currentSchema",
            db.one(String.class, "SELECT current_schema()"),
            "jdbc.schema-version",
            "V1",
            "warehouse",
            storage.warehouse()));
  }

  <T> T get(Class<T> type) {
    return parts.getInstance(type);
  }

  String faceAddress() {
    return "http://127.0.0.1:" + face.port();
  }

  CleanedTable newTable() {
    String name = "t" + UUID.randomUUID().toString().replace("-", "");
    var table = engine.createTable(TableIdentifier.of("default", name), COLUMNS);
    CatalogEntry catalog =
        db.one(CatalogEntry.class, "SELECT id, workspace_id, name FROM catalogs");
    Dataset dataset = get(Datasets.class).find(catalog, "default", name).orElseThrow();
    return new CleanedTable(this, dataset, table);
  }

  @Override
  public void close() throws IOException {
    sessions.close();
    bypass.close();
    face.stop();
    get(UpstreamGateway.class).close();
    postgres.close();
  }
}
