package io.junction.face;

import static io.junction.ledger.index.Dataset.Kind.TABLE;
import static io.junction.ledger.index.Dataset.Kind.VIEW;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.junction.commit.Commit;
import io.junction.commit.IcebergJson;
import io.junction.commit.PendingCommits;
import io.junction.commit.RoutesOnly;
import io.junction.commit.rules.CallerRules;
import io.junction.commit.storage.S3Access;
import io.junction.commit.storage.Storage;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.http.ErrorCounts;
import io.junction.http.HttpServers;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.operation.Turns;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.RemoteSignRequest;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.requests.UpdateNamespacePropertiesRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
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
  private final TableCreates creates;
  private final TableCommits commits;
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
      TableCreates creates,
      TableCommits commits,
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
    this.creates = creates;
    this.commits = commits;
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
    read(
        Endpoint.V1_LIST_NAMESPACES,
        x -> namespaces.list(x.caller(), x.catalog(), x.parent(), x.query().page()));
    read(Endpoint.V1_LOAD_NAMESPACE, x -> namespaces.load(x.caller(), x.catalog(), x.namespace()));
    act(Endpoint.V1_NAMESPACE_EXISTS, x -> namespaces.load(live(x), x.catalog(), x.namespace()));
    answer(
        Endpoint.V1_CREATE_NAMESPACE,
        x -> namespaces.create(x.caller(), x.catalog(), x.body(CreateNamespaceRequest.class)));
    answer(
        Endpoint.V1_UPDATE_NAMESPACE,
        x ->
            namespaces.update(
                x.caller(),
                x.catalog(),
                x.namespace(),
                x.body(UpdateNamespacePropertiesRequest.class)));
    act(Endpoint.V1_DELETE_NAMESPACE, x -> namespaces.drop(x.caller(), x.catalog(), x.namespace()));

    read(
        Endpoint.V1_LIST_TABLES,
        x -> reads.list(x.caller(), x.catalog(), x.namespace(), TABLE, x.query().page()));
    answer(
        Endpoint.V1_LOAD_TABLE,
        x -> {
          boolean onlyReferenced = x.query().onlyReferencedSnapshots();
          TableMetadata all = reads.load(x.caller(), x.address(TABLE));
          return table(
              x, x.address(TABLE).name(), onlyReferenced ? TableReads.withoutHistory(all) : all);
        });
    act(
        Endpoint.V1_TABLE_EXISTS,
        x -> {
          pending.settle(x.caller(), x.address(TABLE).fullName());
          lookups.dataset(live(x), x.address(TABLE), TABLE);
        });
    answer(
        Endpoint.V1_CREATE_TABLE,
        x -> {
          CreateTableRequest request = x.body(CreateTableRequest.class);
          pending.settle(
              x.caller(),
              new Lookups.Address(x.catalog(), x.namespace(), request.name()).fullName());
          return table(
              x, request.name(), creates.create(x.caller(), x.catalog(), x.namespace(), request));
        });
    handlers.put(
        Endpoint.V1_UPDATE_TABLE,
        http ->
            reply(
                http, LoadTableResponse.builder().withTableMetadata(commits.commit(http)).build()));
    if (s3.isPresent()) {
      handlers.put(
          Endpoint.V1_TABLE_REMOTE_SIGN,
          http ->
              reply(
                  http,
                  callers.serve(
                      new Exchange(http, callers.authenticate(http)),
                      false,
                      x ->
                          signing.sign(
                              x.caller(), x.address(TABLE), x.body(RemoteSignRequest.class)))));
    }
    act(Endpoint.V1_DELETE_TABLE, x -> changes.drop(withoutPurge(x), x.address(TABLE), TABLE));
    act(
        Endpoint.V1_RENAME_TABLE,
        x -> changes.rename(x.caller(), x.catalog(), x.body(RenameTableRequest.class), TABLE));

    read(
        Endpoint.V1_LIST_VIEWS,
        x -> reads.list(x.caller(), x.catalog(), x.namespace(), VIEW, x.query().page()));
    read(Endpoint.V1_LOAD_VIEW, x -> views.load(x.caller(), x.address(VIEW)));
    act(Endpoint.V1_VIEW_EXISTS, x -> lookups.dataset(live(x), x.address(VIEW), VIEW));
    answer(
        Endpoint.V1_CREATE_VIEW,
        x -> views.create(x.caller(), x.catalog(), x.namespace(), x.body(CreateViewRequest.class)));
    answer(
        Endpoint.V1_UPDATE_VIEW,
        x ->
            views.replace(
                x.caller(), x.address(VIEW), Commit.of(x.body(UpdateTableRequest.class))));
    act(Endpoint.V1_DELETE_VIEW, x -> changes.drop(x.caller(), x.address(VIEW), VIEW));
    act(
        Endpoint.V1_RENAME_VIEW,
        x -> changes.rename(x.caller(), x.catalog(), x.body(RenameTableRequest.class), VIEW));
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
    CatalogEntry catalog =
        lookups.catalog(
            x.caller(),
            x.query().warehouse().orElse(x.caller().subject().workspace().defaultCatalog()));
    return ConfigResponse.builder()
        .withOverride("prefix", RESTUtil.encodePathSegment(catalog.name()))
        .withDefaults(s3.map(S3Access::clientProperties).orElseGet(HashMap::new))
        .withEndpoints(List.copyOf(handlers.keySet()))
        .build();
  }

  private void read(Endpoint endpoint, Function<Exchange, RESTResponse> handler) {
    answer(
        endpoint,
        x -> {
          live(x);
          return handler.apply(x);
        });
  }

  private void answer(Endpoint endpoint, Function<Exchange, RESTResponse> handler) {
    handlers.put(endpoint, http -> reply(http, callers.serve(http, handler)));
  }

  private void act(Endpoint endpoint, Consumer<Exchange> handler) {
    handlers.put(
        endpoint,
        http ->
            callers.serve(
                http,
                x -> {
                  handler.accept(x);
                  return http.status(204);
                }));
  }

  private static Caller.Member live(Exchange x) {
    CallerRules.requireLive(x.caller());
    return x.caller();
  }

  private static Caller.Member withoutPurge(Exchange x) {
    if (x.query().purgeRequested()) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED,
          "A drop cannot purge the table's files. Drop it without purge.");
    }
    return x.caller();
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
    try {
      http.contentType("application/json").result(IcebergJson.mapper().writeValueAsBytes(response));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
