package io.junction.face;

import io.javalin.http.Context;
import io.junction.commit.EngineNames;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.access.Tokens;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.query.Queries;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.slf4j.MDC;

/** Authenticates calls to the face, and records what was decided about them. */
final class Callers {
  /** The logging context's key. It is set until the answer is made, so that failures carry it. */
  static final String OPERATION_ID = "operation_id";

  /** The header in which Iceberg's clients give their release. */
  static final String LIBRARY = "X-Client-Version";

  private final Tokens tokens;
  private final Attempts attempts;
  private final Queries queries;
  private final Ledger ledger;
  private final Workspaces workspaces;
  private final Grants grants;
  private final AccessEvents accessEvents;

  @Inject
  Callers(
      Tokens tokens,
      Attempts attempts,
      Queries queries,
      Ledger ledger,
      Workspaces workspaces,
      Grants grants,
      AccessEvents accessEvents) {
    this.tokens = tokens;
    this.attempts = attempts;
    this.queries = queries;
    this.ledger = ledger;
    this.workspaces = workspaces;
    this.grants = grants;
    this.accessEvents = accessEvents;
  }

  /** Authenticates the request, and runs a handler. */
  <T> T serve(Context http, Function<Exchange, T> handler) {
    return serve(new Exchange(http, authenticate(http)), true, handler);
  }

  /**
   * Runs a handler for a caller that is authenticated.
   *
   * @param recordAllowed false for a call that comes once for every file
   */
  <T> T serve(Exchange exchange, boolean recordAllowed, Function<Exchange, T> handler) {
    Caller.Member caller = exchange.caller();
    try {
      return handler.apply(exchange);
    } catch (JunctionException e) {
      if (caller instanceof Caller.Attempt attempt
          && caller.gated()
          && e.code() != ErrorCode.UNAVAILABLE) {
        // A reason of our own is final, and becomes the statement's error.
        ledger.apply(
            attempt.op().id(),
            new Event.Stopped(attempt.number(), StatementError.of(e.code(), e.detail()), null));
      }
      throw e;
    } finally {
      // The gate has recorded what it allowed a statement, so only denials are recorded here.
      List<Rights.Decision> decisions =
          caller.rights().decisions().stream()
              .filter(d -> !d.allowed() || (recordAllowed && !caller.gated()))
              .toList();
      accessEvents.record(
          caller.subject(), decisions, AccessEvents.Source.FACE, caller.statementId());
    }
  }

  Caller.Member authenticate(Context http) {
    Secret secret = Secret.bearer(http.header("Authorization"));
    if (secret.is(Secret.Kind.ATTEMPT)) {
      Attempts.Holder holder = attempts.find(secret).orElseThrow(Secret::unknown);
      Operation op = ledger.get(holder.operationId());
      MDC.put(OPERATION_ID, op.id().toString());
      if (op.driver() instanceof Driver.Lease lease && op.open() && !lease.credentialUsed()) {
        attempts.markUsed(op.id());
      }
      return new Caller.Attempt(
          rights(op.workspaceId(), op.principal()),
          op,
          holder.number(),
          holder.admitted(),
          holder.moment());
    } else if (secret.is(Secret.Kind.QUERY)) {
      Queries.Query query = queries.running(secret).orElseThrow(Secret::unknown);
      Workspace workspace =
          queries
              .workspaceIfStartedHere(secret)
              .orElseGet(() -> workspaces.get(query.workspaceId()));
      return new Caller.Query(
          grants.rightsOf(new Subject(workspace, query.principal())),
          query.id(),
          query.admitted(),
          new Isolation(query.transactionId(), null, query.moment()));
    }
    return new Caller.Token(
        grants.rightsOf(tokens.authenticate(secret, http.header("Junction-User"))),
        EngineNames.ofClient(http.userAgent(), http.header(LIBRARY)));
  }

  UUID workspaceOf(Secret secret) {
    if (secret.is(Secret.Kind.ATTEMPT)) {
      Attempts.Holder holder = attempts.find(secret).orElseThrow(Secret::unknown);
      return ledger.get(holder.operationId()).workspaceId();
    }
    return secret.is(Secret.Kind.QUERY)
        ? queries
            .workspaceIfStartedHere(secret)
            .map(Workspace::id)
            .orElseGet(() -> queries.running(secret).orElseThrow(Secret::unknown).workspaceId())
        : tokens.authenticate(secret, null).workspace().id();
  }

  /** The workspace of the request's token, even if that is no longer valid. */
  Optional<UUID> formerWorkspaceOf(Context http) {
    return Optional.ofNullable(http.header("Authorization"))
        .map(Secret::bearer)
        .flatMap(tokens::workspaceOf);
  }

  private Rights rights(UUID workspaceId, String principal) {
    return grants.rightsOf(new Subject(workspaces.get(workspaceId), principal));
  }
}
