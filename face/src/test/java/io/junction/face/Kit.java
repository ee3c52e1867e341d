package io.junction.face;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.google.inject.Module;
import com.google.inject.util.Modules;
import io.javalin.Javalin;
import io.junction.commit.CleanedFiles;
import io.junction.commit.CommitFiles;
import io.junction.commit.SendAgain;
import io.junction.commit.StoredFiles;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.JdbcUpstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.Statement;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Tokens;
import io.junction.ledger.audit.Auditor;
import io.junction.ledger.db.Database;
import io.junction.ledger.db.PostgresAddress;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.maintenance.Candidates;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.query.Queries;
import io.junction.postgres.TestPostgres;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.opentest4j.TestAbortedException;

/**
 * Runs Iceberg's catalog tests against a face on real PostgreSQL, each in a workspace of its own.
 * It skips those that docs/engines.md lists, so no test is skipped without a published reason.
 */
final class Kit
    implements BeforeEachCallback,
        AfterEachCallback,
        ExecutionCondition,
        TestExecutionExceptionHandler {
  static final Path DOCS = Path.of("../docs/engines.md");

  /** The files that Iceberg's tests commit without writing them. */
  private static final Pattern MADE_UP = Pattern.compile("(/path/to/)?[\\w-]+\\.\\w+");

  /** A valid body for both routes that read a commit before they authenticate. */
  private static final String EMPTY_COMMIT =
      """
      {"requirements": [], "updates": [], "table-changes": [
        {"identifier": {"namespace": ["default"], "name": "t"}, "requirements": [], "updates": []}]}
      """;

  private static final Configuration HADOOP = new Configuration();

  /** Iceberg's tests expect a catalog that is configured so. */
  private static final Map<String, String> EXPECTED =
      Map.of(
          "table-default.default-key1", "catalog-default-key1",
          "table-default.default-key2", "catalog-default-key2",
          "table-default.override-key3", "catalog-default-key3",
          "table-override.override-key3", "catalog-override-key3",
          "table-override.override-key4", "catalog-override-key4",
          "view-default.key1", "catalog-default-key1",
          "view-default.key2", "catalog-default-key2",
          "view-default.key3", "catalog-default-key3",
          "view-override.key3", "catalog-override-key3",
          "view-override.key4", "catalog-override-key4");

  private final List<RESTCatalog> opened = new ArrayList<>();
  private Served served;
  private Workspace workspace;
  private String token;

  <T> T get(Class<T> type) {
    return served.parts.getInstance(type);
  }

  /** Starts a second face on the same lake, which exempts no path. The test stops it. */
  Javalin startFace(Module... overrides) {
    return start(Guice.createInjector(Modules.override(served.lake).with(overrides)));
  }

  private static Javalin start(Injector parts) {
    return parts.getInstance(Face.class).start("127.0.0.1", 0, 500);
  }

  Workspace workspace() {
    return workspace;
  }

  /** The workspace's ledger, newest first. */
  List<Statement> entries() {
    History.Filter all = new History.Filter(workspace.id(), null, null, null, null, null, null);
    return get(History.class).list(new Caller.Admin(), all, Long.MAX_VALUE, 100).stream()
        .map(History.Numbered::statement)
        .toList();
  }

  /** The first client of the current test. */
  RESTCatalog catalog() {
    return opened.get(0);
  }

  RESTCatalog open(String name, Map<String, String> more) {
    Map<String, String> properties = new HashMap<>(EXPECTED);
    properties.put("uri", "http://127.0.0.1:" + served.face.port());
    properties.put("header.Authorization", "Bearer " + token);
    properties.put("io-impl", "org.apache.iceberg.hadoop.HadoopFileIO");
    properties.put("rest.client.max-retries", "1");
    properties.putAll(more);
    RESTCatalog catalog = new RESTCatalog();
    catalog.setConf(HADOOP);
    catalog.initialize(name, properties);
    opened.add(catalog);
    return catalog;
  }

  /** Sends an empty request, with or without the test's token. */
  HttpResponse<String> send(String method, String path, boolean withToken) throws Exception {
    return send(method, path, method.equals("POST") ? EMPTY_COMMIT : "", withToken);
  }

  HttpResponse<String> send(String method, String path, String body, boolean withToken)
      throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + served.face.port() + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    return HttpClient.newHttpClient()
        .send(
            (withToken ? request.header("Authorization", "Bearer " + token) : request).build(),
            HttpResponse.BodyHandlers.ofString());
  }

  /**
   * Iceberg's tests skip themselves on a flag, and such a skip would have no reason in the docs.
   */
  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable failure)
      throws Throwable {
    throw failure instanceof TestAbortedException
        ? new AssertionError("Skipped, and not listed in the docs", failure)
        : failure;
  }

  /** The skipped tests, each with its reason. */
  static Map<String, String> skipped() {
    Map<String, String> reasons = new TreeMap<>();
    try {
      Files.readAllLines(DOCS).stream()
          .dropWhile(line -> !line.startsWith("| Why | Skipped"))
          .takeWhile(line -> line.startsWith("|"))
          .map(line -> line.split("\\|", -1))
          .forEach(
              cells ->
                  Pattern.compile("`([\\w#]+)`")
                      .matcher(cells[2])
                      .results()
                      .forEach(name -> reasons.put(name.group(1), cells[1].strip())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return reasons;
  }

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    Map<String, String> skipped = skipped();
    // A case's id ends like [test-template-invocation:#1].
    String which = context.getUniqueId().replaceFirst(".*(#\\d+)]$|.*", "$1");
    return context
        .getTestMethod()
        .map(test -> skipped.get(test.getName() + which))
        .map(ConditionEvaluationResult::disabled)
        .orElse(ConditionEvaluationResult.enabled("The docs do not list it."));
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    served =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .getOrComputeIfAbsent(Served.class);

    String name = UUID.randomUUID().toString();
    get(Workspaces.class).create(name);
    workspace = get(Workspaces.class).named(name);
    get(Grants.class).grant("kit", Role.OWNER, workspace);
    token = get(Tokens.class).create(workspace, "kit", false).token();
    open("kit", Map.of());
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    for (RESTCatalog catalog : opened) {
      catalog.close();
    }
    opened.clear();
  }

  /** One face for the whole run. */
  static final class Served implements AutoCloseable {
    private final TestPostgres postgres;
    private final Module lake;
    private final Injector parts;
    private final Javalin face;

    Served() throws IOException {
      postgres = new TestPostgres();
      PostgresAddress address = postgres.address();
      Database db = postgres.ledger();
      Storage storage =
          new Storage(
              Files.createTempDirectory(Path.of("target"), "kit").toAbsolutePath().toString(),
              null);
      UpstreamGateway upstream =
          new UpstreamGateway(() -> new JdbcUpstream(address, storage), true);
      MeterRegistry metrics = new SimpleMeterRegistry();
      lake =
          binder -> {
            binder.bind(Database.class).toInstance(db);
            binder.bind(Storage.class).toInstance(storage);
            binder.bind(UpstreamGateway.class).toInstance(upstream);
            binder.bind(MeterRegistry.class).toInstance(metrics);
            binder
                .bind(Tokens.class)
                .toInstance(new Tokens(db, new Workspaces(db, new Schemas(db)), null));
            binder.bind(Auditor.Mode.class).toInstance(Auditor.Mode.ENFORCE);
            binder.bind(Ledger.Waker.class).toInstance(workflowId -> {});
            binder
                .bind(Queries.Retention.class)
                .toInstance(new Queries.Retention(Duration.ofHours(1), Long.MAX_VALUE));
          };
      CommitFiles files =
          new StoredFiles(
              storage,
              new Datasets(db, new Schemas(db)),
              new CleanedFiles(storage, new Candidates(db), upstream),
              MADE_UP.asMatchPredicate(),
              SendAgain.MAX_WAIT);
      parts =
          Guice.createInjector(lake, binder -> binder.bind(CommitFiles.class).toInstance(files));
      face = start(parts);
    }

    @Override
    public void close() throws IOException {
      face.stop();
      parts.getInstance(UpstreamGateway.class).close();
      postgres.close();
      Storage storage = parts.getInstance(Storage.class);
      storage.deleteAll(storage.warehouse());
    }
  }
}
