package io.junction.face;

import static io.junction.ledger.index.Dataset.Kind.TABLE;
import static io.junction.ledger.index.Dataset.Kind.VIEW;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.javalin.Javalin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.junction.commit.Commit;
import io.junction.commit.IcebergJson;
import io.junction.commit.Lake;
import io.junction.commit.RoutesOnly;
import io.junction.commit.storage.S3Access;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.http.ErrorCounts;
import io.junction.http.HttpServers;
import io.junction.ledger.index.CatalogEntry;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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
public final class Face {
  private final List<Endpoint> endpoints = new ArrayList<>();
  private final RoutesConfig routes;
  private final FaceShares shares;
  private final Callers callers;
  private final Lookups lookups;
  private final RemoteSigning signing;
  private final Optional<S3Access> s3;

  private Face(Lake lake, RoutesConfig routes, int workspaceRequests) {
    this.routes = routes;
    this.shares = new FaceShares(lake.store(), workspaceRequests, Face::fail);
    this.callers = new Callers(lake.store());
    this.lookups = new Lookups(lake);
    this.signing = new RemoteSigning(lake, lookups);
    this.s3 = lake.storage().s3();
  }

  public static Javalin start(Lake lake, String host, int port, int workspaceRequests) {
    return start(lake, host, port, workspaceRequests, new IncomingFiles(lake));
  }

  static Javalin start(
      Lake lake, String host, int port, int workspaceRequests, IncomingFiles files) {
    return HttpServers.start(
        "face",
        host,
        port,
        Duration.ofSeconds(30),
        routes -> new Face(lake, routes, workspaceRequests).register(lake, files));
  }

  private void register(Lake lake, IncomingFiles files) {
    IndexChanges changes = new IndexChanges(lake.store(), lookups);
    Namespaces namespaces = new Namespaces(lake.store(), lookups, changes);
    Views views = new Views(lake, lookups, changes);
    AppendQueue appends = AppendQueue.of(lake.store().ledger());
    PendingCommits pending = new PendingCommits(lake);
    TableReads reads = new TableReads(lake, lookups, appends, pending);
    Passage passage = new Passage(lake);
    TableCreates creates = new TableCreates(lake, lookups, passage, files);
    CommitGuard guard =
        new CommitGuard(
            lake,
            callers,
            passage,
            new TableCommits(lake, lookups, passage, files),
            creates,
            appends);

    routes.get("/v1/config", this::config);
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
          pending.settle(x.caller(), x.address(TABLE));
          lookups.dataset(live(x), x.address(TABLE), TABLE);
        });
    answer(
        Endpoint.V1_CREATE_TABLE,
        x -> {
          CreateTableRequest request = x.body(CreateTableRequest.class);
          pending.settle(
              x.caller(), new Lookups.Address(x.catalog(), x.namespace(), request.name()));
          return table(
              x, request.name(), creates.create(x.caller(), x.catalog(), x.namespace(), request));
        });
    add(
        Endpoint.V1_UPDATE_TABLE,
        http ->
            reply(http, LoadTableResponse.builder().withTableMetadata(guard.commit(http)).build()));
    if (s3.isPresent()) {
      add(
          Endpoint.V1_TABLE_REMOTE_SIGN,
          http ->
              reply(
                  http,
                  callers.serveOften(
                      http,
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

    routes.after(http -> MDC.remove(Callers.OPERATION_ID));
    ErrorCounts.register(routes, lake.metrics(), "face");
    routes.exception(Exception.class, Face::fail);
    routes.exception(HttpResponseException.class, Face::fail);
  }

  private void config(Context http) {
    if (RoutesOnly.VALUE.equals(http.header(RoutesOnly.HEADER))) {
      // The session may wait for longer than a firewall remembers its connection.
      reply(
          http.header("Connection", "close"),
          ConfigResponse.builder().withEndpoints(endpoints).build());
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
        .withEndpoints(endpoints)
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
    add(endpoint, http -> reply(http, callers.serve(http, handler)));
  }

  private void act(Endpoint endpoint, Consumer<Exchange> handler) {
    add(
        endpoint,
        http ->
            callers.serve(
                http,
                x -> {
                  handler.accept(x);
                  return http.status(204);
                }));
  }

  private void add(Endpoint endpoint, Handler handler) {
    endpoints.add(endpoint);
    routes.addHttpHandler(
        HandlerType.findOrCreate(endpoint.httpMethod()), endpoint.path(), shares.around(handler));
  }

  private static Caller live(Exchange x) {
    x.caller().requireLive();
    return x.caller();
  }

  private static Caller withoutPurge(Exchange x) {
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

  private static void fail(Exception e, Context http) {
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
