package io.junction.port;

import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.access.Tokens;
import io.junction.port.metadata.Metadata;
import io.junction.service.connection.Connection;
import io.junction.service.connection.Connections;
import io.junction.service.dataset.Listings;
import io.junction.service.read.Results;
import io.junction.service.statement.StatementService;
import io.junction.service.statement.Wait;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Passes the port's calls to the classes that serve HTTP too. */
final class ServiceBackend implements Backend {
  private final Tokens tokens;
  private final Grants grants;
  private final Connections connections;
  private final StatementService statements;
  private final Results results;
  private final Listings listings;

  @Inject
  ServiceBackend(
      Tokens tokens,
      Grants grants,
      Connections connections,
      StatementService statements,
      Results results,
      Listings listings) {
    this.tokens = tokens;
    this.grants = grants;
    this.connections = connections;
    this.statements = statements;
    this.results = results;
    this.listings = listings;
  }

  @Override
  public Caller.Member signIn(Credentials credentials) {
    Subject subject = tokens.signIn(credentials.token(), credentials.user());
    return new Caller.Token(grants.rightsOf(subject), null);
  }

  @Override
  public Link connect(
      Caller.Member caller, @Nullable String namespace, Map<String, String> settings) {
    return new ConnectionLink(connections.open(caller, namespace, settings), listings);
  }

  @Override
  public CompletableFuture<Statement> query(Caller.Member caller, String sql, Wait wait) {
    return statements.submit(
        caller, null, StatementRequest.of(sql), StatementService.Attachment.NONE, wait);
  }

  @Override
  public CompletableFuture<Statement> get(Caller.Member caller, UUID id, Wait wait) {
    return statements.get(caller, id, wait);
  }

  @Override
  public CompletableFuture<Statement> cancel(Caller.Member caller, UUID id, Wait wait) {
    return statements.cancel(caller, id, wait);
  }

  @Override
  public QueryResult page(Caller.Member caller, String link) {
    return results.page(caller.rights(), link);
  }

  private record ConnectionLink(Connection connection, Listings listings) implements Link {
    @Override
    public CompletableFuture<Statement> submit(
        Caller.Member caller, String sql, @Nullable Duration timeout, Wait wait) {
      return connection.submit(caller, sql, timeout, wait);
    }

    @Override
    public void delivered(UUID statementId) {
      connection.delivered(statementId);
    }

    @Override
    public ZoneId timeZone() {
      return connection.state().context().timeZone();
    }

    @Override
    public boolean inTransaction() {
      return connection.state().transaction() != null;
    }

    @Override
    public Metadata metadata(Supplier<Rights> viewer) {
      Isolation view = new Isolation(connection.state().transaction(), null, null);
      return new Metadata(listings, viewer, view);
    }

    @Override
    public void close() {
      connection.close();
    }
  }
}
