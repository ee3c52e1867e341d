package io.junction.ledger.connection;

import io.junction.contract.SqlContext;
import io.junction.contract.StatementRequest;
import io.junction.contract.TemporaryView;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a connection gives to each of its statements.
 *
 * @param namespace {@code catalog.schema}; null for the workspace's default
 * @param transaction the one that the client has begun and not ended. It may have ended otherwise,
 *     or never have opened
 */
public record ConnectionState(
    @Nullable String namespace, SqlContext context, @Nullable UUID transaction) {
  public StatementRequest request(String sql) {
    return StatementRequest.of(sql)
        .inNamespace(namespace)
        .withContext(context)
        .inTransaction(Objects.toString(transaction, null));
  }

  /** With the namespace and the context of a request. */
  public ConnectionState like(StatementRequest request) {
    return new ConnectionState(request.namespace(), request.contextOrNone(), transaction);
  }

  public ConnectionState withViews(List<TemporaryView> views) {
    return new ConnectionState(namespace, context.withViews(views), transaction);
  }

  public ConnectionState inTransaction(@Nullable UUID id) {
    return new ConnectionState(namespace, context, id);
  }
}
