package io.junction.face;

import static io.junction.ledger.index.Dataset.Kind.TABLE;
import static io.junction.ledger.index.Dataset.Kind.VIEW;

import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.junction.commit.IcebergJson;
import io.junction.commit.PendingCommits;
import io.junction.commit.RoutesOnly;
import io.junction.commit.rules.CallerRules;
import io.junction.commit.storage.S3Access;
import io.junction.commit.storage.Storage;
import io.junction.http.ErrorCounts;
import io.junction.http.HttpServers;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.operation.Turns;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.slf4j.MDC;

/** Junction's Iceberg REST catalog. It advertises exactly the routes that it governs. */
@Singleton
public final class Face {
  private final Callers callers;
  private final Lookups lookups;
  private final Namespaces namespaces;
  private final TableReads reads;
  private final EngineWrites engineWrites;
  private final TableCreates creates;
  private final TableCommits commits;
  private final TransactionCommits transactions;
  private final PendingCommits pending;
  private final IndexChanges changes;
  private final Views views;
  private final RemoteSigning signing;
  private final Turns turns;
  private final Optional<S3Access> s3;
  private final MeterRegistry metrics;
  private final Map<Endpoint, Handler> handlers = new LinkedHashMap<>();

  @Inject
  Face(
      Callers callers,
      Lookups lookups,
      Namespaces namespaces,
      TableReads reads,
      EngineWrites engineWrites,
      TableCreates creates,
      TableCommits commits,
      TransactionCommits transactions,
      PendingCommits pending,
      IndexChanges changes,
      Views views,
      RemoteSigning signing,
      Turns turns,
      Storage storage,
      MeterRegistry metrics) {
    this.callers = callers;
    this.lookups = lookups;
    this.namespaces = namespaces;
    this.reads = reads;
    this.engineWrites = engineWrites;
    this.creates = creates;
    this.commits = commits;
    this.transactions = transactions;
    this.pending = pending;
    this.changes = changes;
    this.views = views;
    this.signing = signing;
    this.turns = turns;
    this.s3 = storage.s3();
    this.metrics = metrics;
    declareRoutes();
  }

  public Javalin start(String host, int port, int workspaceRequests) {
    FaceShares shares = new FaceShares(callers, turns, workspaceRequests);
    return HttpServers.start(
        "face",
        host,
        port,
        Duration.ofSeconds(30),
        routes -> {
          routes.get("/v1/config", this::config);
          handlers.forEach(
              (endpoint, handler) ->
                  routes.addHttpHandler(
                      HandlerType.findOrCreate(endpoint.httpMethod()),
                      endpoint.path(),
                      shares.around(handler)));
          routes.after(http -> MDC.remove(Callers.OPERATION_ID));
          ErrorCounts.register(routes, metrics, "face");
          routes.exception(Exception.class, Face::fail);
          routes.exception(HttpResponseException.class, Face::fail);
        });
  }

  private void declareRoutes() {

    read(Endpoint.V1_LIST_NAMESPACES, namespaces::list);
    read(
        Endpoint.V1_LOAD_NAMESPACE,
        x -> ProposedLocations.offeredIn(namespaces.load(x), x.caller()));
    act(Endpoint.V1_NAMESPACE_EXISTS, x -> namespaces.load(live(x)));
    answer(Endpoint.V1_CREATE_NAMESPACE, namespaces::create);
    answer(Endpoint.V1_UPDATE_NAMESPACE, namespaces::update);
    act(Endpoint.V1_DELETE_NAMESPACE, namespaces::drop);

    read(Endpoint.V1_LIST_TABLES, x -> reads.list(x, TABLE));
    answer(Endpoint.V1_LOAD_TABLE, this::loadTable);
    act(Endpoint.V1_TABLE_EXISTS, this::requireTable);
    answer(Endpoint.V1_CREATE_TABLE, this::createTable);
    handlers.put(Endpoint.V1_UPDATE_TABLE, this::commit);
    handlers.put(Endpoint.V1_COMMIT_TRANSACTION, transactions::commit);
    if (s3.isPresent()) {
      handlers.put(Endpoint.V1_TABLE_REMOTE_SIGN, this::sign);
    }
    act(Endpoint.V1_DELETE_TABLE, this::dropTable);
    act(Endpoint.V1_RENAME_TABLE, x -> changes.rename(x, TABLE));

    read(Endpoint.V1_LIST_VIEWS, x -> reads.list(x, VIEW));
    read(Endpoint.V1_LOAD_VIEW, x -> views.load(x.caller(), x.address(VIEW)));
    act(Endpoint.V1_VIEW_EXISTS, x -> lookups.dataset(live(x).caller(), x.address(VIEW), VIEW));
    answer(Endpoint.V1_CREATE_VIEW, views::create);
    answer(Endpoint.V1_UPDATE_VIEW, views::replace);
    act(Endpoint.V1_DELETE_VIEW, x -> changes.drop(x.caller(), x.address(VIEW), VIEW));
    act(Endpoint.V1_RENAME_VIEW, x -> changes.rename(x, VIEW));
  }

  private LoadTableResponse loadTable(Exchange x) {
    boolean onlyReferenced = x.query().onlyReferencedSnapshots();
    if (x.caller() instanceof Caller.Token engine) {
      engineWrites.beforeLoad(engine, x.address(TABLE));
    }
    TableMetadata all = reads.load(x.caller(), x.address(TABLE));
    TableMetadata asked = onlyReferenced ? TableReads.withoutHistory(all) : all;
    return table(x, x.address(TABLE).name(), ProposedLocations.shownTo(x, asked));
  }

  private void requireTable(Exchange x) {
    pending.settle(x.caller(), x.address(TABLE).fullName());
    lookups.dataset(live(x).caller(), x.address(TABLE), TABLE);
  }

  private LoadTableResponse createTable(Exchange x) {
    CreateTableRequest request = x.body(CreateTableRequest.class);
    Lookups.Address at = x.addressOf(request.name());
    pending.settle(x.caller(), at.fullName());
    return table(x, at.name(), creates.create(x.caller(), at, request));
  }

  private void commit(Context http) {
    reply(http, LoadTableResponse.builder().withTableMetadata(commits.commit(http)).build());
  }

  private void sign(Context http) {
    Exchange exchange = new Exchange(http, callers.authenticate(http));
    reply(http, callers.serve(exchange, /* recordAllowed= */ false, signing::sign));
  }

  private void config(Context http) {
    if (RoutesOnly.VALUE.equals(http.header(RoutesOnly.HEADER))) {
      // The session may wait for longer than a firewall remembers its connection.
      reply(
          http.header("Connection", "close"),
          ConfigResponse.builder().withEndpoints(List.copyOf(handlers.keySet())).build());
    } else {
      reply(http, callers.serve(http, this::configFor));
    }
  }

  /** Our own answer: anything relayed from the upstream could send the client there. */
  private ConfigResponse configFor(Exchange x) {
    String fallback = x.caller().subject().workspace().defaultCatalog();
    ConfigResponse.Builder config = ConfigResponse.builder();
    x.query().engine().ifPresent(name -> config.withOverride("header.User-Agent", name));
    CatalogEntry catalog = lookups.catalog(x.caller(), x.query().warehouse().orElse(fallback));
    return config
        .withOverride("prefix", RESTUtil.encodePathSegment(catalog.name()))
        // Older clients do not read the endpoints, and would log a failed report for each commit.
        .withDefault("rest-metrics-reporting-enabled", "false")
        .withDefaults(s3.map(S3Access::clientProperties).orElseGet(HashMap::new))
        .withEndpoints(List.copyOf(handlers.keySet()))
        .build();
  }

  private void read(Endpoint endpoint, Function<Exchange, RESTResponse> handler) {
    answer(endpoint, x -> handler.apply(live(x)));
  }

  private void answer(Endpoint endpoint, Function<Exchange, RESTResponse> handler) {
    handlers.put(endpoint, http -> reply(http, callers.serve(http, handler)));
  }

  private void act(Endpoint endpoint, Consumer<Exchange> handler) {
    Function<Exchange, Context> withoutContent =
        x -> {
          handler.accept(x);
          return x.http().status(204);
        };
    handlers.put(endpoint, http -> callers.serve(http, withoutContent));
  }

  private static Exchange live(Exchange x) {
    CallerRules.requireLive(x.caller());
    return x;
  }

  /** Trino asks for a purge with every drop. It comes, as for any table, after the retention. */
  private void dropTable(Exchange x) {
    x.query().checkPurgeRequested();
    changes.drop(x.caller(), x.address(TABLE), TABLE);
  }

  private LoadTableResponse table(Exchange x, String name, TableMetadata metadata) {
    return LoadTableResponse.builder()
        .withTableMetadata(metadata)
        .addAllConfig(signing.offer(x, name, metadata))
        .build();
  }

  static void fail(Exception e, Context http) {
    ErrorResponse error = FaceErrors.of(http, e);
    reply(http.status(error.code()), error);
  }

  private static void reply(Context http, RESTResponse response) {
    byte[] json = Uncheck.get(() -> IcebergJson.mapper().writeValueAsBytes(response));
    http.contentType("application/json").result(json);
  }
}
