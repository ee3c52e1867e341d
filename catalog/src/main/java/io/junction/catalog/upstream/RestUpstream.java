package io.junction.catalog.upstream;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.auth.AuthManager;
import org.apache.iceberg.rest.auth.AuthManagers;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.CreateNamespaceResponse;
import org.apache.iceberg.rest.responses.ListNamespacesResponse;
import org.apache.iceberg.rest.responses.ListTablesResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg REST catalog. It uses Iceberg's HTTP client without the catalog on top, so that a
 * commit goes out exactly as the fence stored it.
 */
public final class RestUpstream implements Upstream {
  private final AuthManager auth;
  private final HTTPClient http;
  private final RESTClient client;
  private final ResourcePaths paths;
  private final Map<String, String> configQuery;

  /** Takes the properties of Iceberg's REST client, {@code uri} among them. */
  public RestUpstream(Map<String, String> given) {
    Map<String, String> local = new HashMap<>();
    // The client cannot be told never to resend. The fence tolerates a resend; it only costs time.
    local.put("rest.client.max-retries", "1");
    local.put("rest.client.connection-timeout-ms", "3000");
    local.put("rest.client.socket-timeout-ms", "8000");
    local.putAll(given);
    String warehouse = local.get(CatalogProperties.WAREHOUSE_LOCATION);
    configQuery = warehouse == null ? Map.of() : Map.of("warehouse", warehouse);
    auth = AuthManagers.loadAuthManager("upstream", local);
    Map<String, String> merged;
    try (HTTPClient first = connect(local);
        AuthSession session = auth.initSession(first, local)) {
      merged = config(first.withAuthSession(session)).merge(local);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    http = connect(merged);
    client = http.withAuthSession(auth.catalogSession(http, merged));
    paths = ResourcePaths.forCatalogProperties(merged);
  }

  @Override
  public Optional<TableMetadata> load(TableIdentifier table) {
    try {
      return Optional.of(
          client
              .get(
                  paths.table(table),
                  Map.of("snapshots", "all"),
                  LoadTableResponse.class,
                  Map.of(),
                  ErrorHandlers.tableErrorHandler())
              .tableMetadata());
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
  }

  @Override
  public TableMetadata stage(Namespace namespace, CreateTableRequest request) {
    try {
      return postTable(namespace, request);
    } catch (NoSuchNamespaceException missing) {
      try {
        client.post(
            paths.namespaces(),
            CreateNamespaceRequest.builder().withNamespace(namespace).build(),
            CreateNamespaceResponse.class,
            Map.of(),
            ErrorHandlers.namespaceErrorHandler());
      } catch (AlreadyExistsException expected) {
        // Another create of this workspace made it first.
      }
      return postTable(namespace, request);
    }
  }

  @Override
  public void commit(TableIdentifier table, UpdateTableRequest request) {
    client.post(
        paths.table(table),
        request,
        LoadTableResponse.class,
        Map.of(),
        ErrorHandlers.tableCommitHandler());
  }

  @Override
  public void drop(TableIdentifier table) {
    client.delete(paths.table(table), null, Map.of(), ErrorHandlers.tableErrorHandler());
  }

  @Override
  public List<Namespace> namespaces(Namespace parent) {
    Map<String, String> query =
        parent.isEmpty() ? Map.of() : Map.of("parent", RESTUtil.namespaceToQueryParam(parent));
    return allPages(
        paths.namespaces(),
        query,
        ListNamespacesResponse.class,
        ListNamespacesResponse::namespaces,
        ListNamespacesResponse::nextPageToken);
  }

  @Override
  public List<TableIdentifier> tables(Namespace namespace) {
    return allPages(
        paths.tables(namespace),
        Map.of(),
        ListTablesResponse.class,
        ListTablesResponse::identifiers,
        ListTablesResponse::nextPageToken);
  }

  @Override
  public void ping() {
    config(client);
  }

  @Override
  public void close() {
    auth.close();
    try {
      http.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private TableMetadata postTable(Namespace namespace, CreateTableRequest request) {
    return client
        .post(
            paths.tables(namespace),
            request,
            LoadTableResponse.class,
            Map.of(),
            ErrorHandlers.createTableErrorHandler())
        .tableMetadata();
  }

  private <R extends RESTResponse, T> List<T> allPages(
      String path,
      Map<String, String> query,
      Class<R> type,
      Function<R, List<T>> items,
      Function<R, @Nullable String> next) {
    List<T> all = new ArrayList<>();
    Map<String, String> parameters = new HashMap<>(query);
    for (String token = ""; token != null; ) {
      parameters.put("pageToken", token);
      R page = client.get(path, parameters, type, Map.of(), ErrorHandlers.namespaceErrorHandler());
      all.addAll(items.apply(page));
      String following = next.apply(page);
      token = token.equals(following) ? null : following;
    }
    return all;
  }

  private ConfigResponse config(RESTClient with) {
    return with.get(
        ResourcePaths.config(),
        configQuery,
        ConfigResponse.class,
        Map.of(),
        ErrorHandlers.defaultErrorHandler());
  }

  private static HTTPClient connect(Map<String, String> properties) {
    return HTTPClient.builder(properties)
        .uri(properties.get(CatalogProperties.URI))
        .withHeaders(RESTUtil.configHeaders(properties))
        .build();
  }
}
