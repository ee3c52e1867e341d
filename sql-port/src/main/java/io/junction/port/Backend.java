package io.junction.port;

import com.google.inject.ImplementedBy;
import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Rights;
import io.junction.port.metadata.Metadata;
import io.junction.service.statement.Wait;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All that the port asks of the service. */
@ImplementedBy(ServiceBackend.class)
interface Backend {
  /** The service's connection with state. */
  interface Link {
    CompletableFuture<Statement> submit(
        Caller.Member caller, String sql, @Nullable Duration timeout, Wait wait);

    void delivered(UUID statementId);

    ZoneId timeZone();

    boolean inTransaction();

    Metadata metadata(Supplier<Rights> viewer);

    void close();
  }

  Caller.Member signIn(Credentials credentials);

  Link connect(Caller.Member caller, @Nullable String namespace, Map<String, String> settings);

  /** Runs a query of the port's own, outside any connection. */
  CompletableFuture<Statement> query(Caller.Member caller, String sql, Wait wait);

  CompletableFuture<Statement> get(Caller.Member caller, UUID id, Wait wait);

  CompletableFuture<Statement> cancel(Caller.Member caller, UUID id, Wait wait);

  QueryResult page(Caller.Member caller, String link);
}
