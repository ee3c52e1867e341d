package io.junction.service.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.inject.Guice;
import com.google.inject.Injector;
import io.junction.commit.ViewDefinitions;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.JdbcUpstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import io.junction.engine.QueryEngine;
import io.junction.engine.Scope;
import io.junction.engine.spark.SessionSettings;
import io.junction.engine.spark.SparkAddress;
import io.junction.engine.spark.SparkClient;
import io.junction.engine.spark.SparkEngine;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Subject;
import io.junction.ledger.crash.EngineLosses;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.operation.Ledger;
import io.junction.postgres.TestPostgres;
import io.junction.sql.SqlParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.view.ImmutableSQLViewRepresentation;
import org.apache.iceberg.view.ImmutableViewVersion;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;
import org.apache.iceberg.view.ViewVersion;
import org.assertj.core.api.AbstractStringAssert;

/**
 * A new workspace behind the real gate, with the real parser and PostgreSQL. Both start once, and
 * end with the JVM. The gate never calls Spark, so there is no server.
 */
abstract class GateFixture {
  private static final Injector PARTS = start();

  final Gate gate = PARTS.getInstance(Gate.class);
  final ScriptGate scripts = PARTS.getInstance(ScriptGate.class);
  final Workspaces workspaces = PARTS.getInstance(Workspaces.class);
  final Datasets datasets = PARTS.getInstance(Datasets.class);
  final Grants grants = PARTS.getInstance(Grants.class);
  final AccessEvents events = PARTS.getInstance(AccessEvents.class);
  private final Schemas schemas = PARTS.getInstance(Schemas.class);

  final Workspace workspace = newWorkspace();
  final CatalogEntry main = catalog("main");
  final SchemaEntry home = schema(main, "default");
  final SchemaEntry sales = schema(main, "sales");
  final Dataset orders = table(home, "orders");
  final Dataset prices = table(sales, "prices");

  GateFixture() {
    grants.grant("owner", Role.OWNER, workspace);
  }

  private static Injector start() {
    try {
      TestPostgres postgres = new TestPostgres();
      Database db = postgres.ledger();
      SqlParser parser =
          SqlParser.open(Files.readString(Path.of("../sql-parser/target/engine.classpath")));
      Storage storage = new Storage(Path.of("target").toAbsolutePath().toString(), null);
      QueryEngine engine =
          new SparkEngine(
              parser,
              new SparkClient(
                  new SparkAddress("sc://127.0.0.1", null, null), parser.sparkVersion()),
              new SessionSettings("unused", storage),
              new EngineLosses(db));
      return Guice.createInjector(
          binder -> {
            binder.bind(Database.class).toInstance(db);
            binder.bind(QueryEngine.class).toInstance(engine);
            binder.bind(Storage.class).toInstance(storage);
            binder.bind(Ledger.Waker.class).toInstance(workflowId -> {});
            binder
                .bind(UpstreamGateway.class)
                .toInstance(
                    new UpstreamGateway(() -> new JdbcUpstream(db.address(), storage), true));
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static <T> T part(Class<T> type) {
    return PARTS.getInstance(type);
  }

  final Scope admit(String principal, String sql) {
    return admit(principal, StatementRequest.of(sql));
  }

  final Scope admit(String principal, StatementRequest request) {
    return gate.admit(
        new Subject(workspaces.get(workspace.id()), principal), UUID.randomUUID(), request);
  }

  /** Asserts the refusal's code, and goes on with its message. */
  final AbstractStringAssert<?> assertRefused(String principal, String sql, ErrorCode code) {
    return assertRefused(principal, StatementRequest.of(sql), code);
  }

  final AbstractStringAssert<?> assertRefused(
      String principal, StatementRequest request, ErrorCode code) {
    return assertThatThrownBy(() -> admit(principal, request))
        .isInstanceOfSatisfying(JunctionException.class, e -> assertThat(e.code()).isEqualTo(code))
        .message();
  }

  final Workspace newWorkspace() {
    String name = UUID.randomUUID().toString();
    workspaces.create(name);
    return workspaces.named(name);
  }

  final CatalogEntry catalog(String name) {
    if (schemas.findCatalog(workspace.id(), name).isEmpty()) {
      schemas.createCatalog(workspace.id(), name);
    }
    return schemas.findCatalog(workspace.id(), name).orElseThrow();
  }

  final SchemaEntry schema(CatalogEntry catalog, String name) {
    schemas.create(catalog, name, Map.of());
    return schemas.find(catalog, name).orElseThrow();
  }

  final Dataset table(SchemaEntry schema, String name) {
    datasets.adopt(schema, name, List.of(schema.id().toString()), name, "file:/" + name);
    return named(schema, name);
  }

  /** As another engine defines it: unchecked, and with short names that resolve in its schema. */
  final Dataset view(SchemaEntry schema, String name, String sql) {
    ViewVersion version =
        ImmutableViewVersion.builder()
            .versionId(1)
            .schemaId(0)
            .timestampMillis(1)
            .defaultNamespace(Namespace.of(schema.name()))
            .addRepresentations(
                ImmutableSQLViewRepresentation.builder()
                    .dialect("trino")
                    .sql("SELECT 'never run'")
                    .build())
            .addRepresentations(
                ImmutableSQLViewRepresentation.builder().dialect("spark").sql(sql).build())
            .build();
    ViewMetadata metadata =
        ViewMetadata.builder()
            .setLocation(ViewDefinitions.NOWHERE)
            .setCurrentVersion(
                version, new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())))
            .build();
    datasets.createView(
        schema, UUID.randomUUID(), name, ViewMetadataParser.toJson(metadata), "owner");
    return named(schema, name);
  }

  private Dataset named(SchemaEntry schema, String name) {
    return datasets.find(catalog(schema.catalog()), schema.name(), name).orElseThrow();
  }
}
