package io.junction.face;

import io.javalin.http.Context;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.ledger.Store;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.query.Queries;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.slf4j.MDC;

/** Authenticates calls to the face, and records what was decided about them. */
final class Callers {
  /** The logging context's key. It is set until the answer is made, so that failures carry it. */
  static final String OPERATION_ID = "operation_id";

  private final Store store;

  Callers(Store store) {
    this.store = store;
  }

  /** Runs a handler for whoever the request's secret stands for. */
  <T> T serve(Context http, Function<Exchange, T> handler) {
    return serve(http, false, handler);
  }

  /** The same for a call that comes once for every file, of which only a denial is recorded. */
  <T> T serveOften(Context http, Function<Exchange, T> handler) {
    return serve(http, true, handler);
  }

  private <T> T serve(Context http, boolean often, Function<Exchange, T> handler) {
    Caller caller = authenticate(http);
    if (caller.attempt() != null) {
      MDC.put(OPERATION_ID, caller.attempt().op().id().toString());
    }
    try {
      return handler.apply(new Exchange(http, caller));
    } catch (JunctionException e) {
      Caller.Attempting attempt = caller.attempt();
      if (attempt != null
          && attempt.op().workflowId() != null
          && e.code() != ErrorCode.UNAVAILABLE) {
        refuse(attempt, e);
      }
      throw e;
    } finally {
      recordDecisions(caller, often || caller.admitted() != null);
    }
  }

  /** Revokes an attempt. A reason of our own is final, and becomes its statement's error. */
  void refuse(Caller.Attempting attempt, RuntimeException why) {
    if (why instanceof JunctionException own) {
      store
          .attempts()
          .refuse(attempt.op().id(), attempt.number(), StatementError.of(own.code(), own.detail()));
    } else {
      store.attempts().revoke(attempt.op().id(), attempt.number());
    }
  }

  private Caller authenticate(Context http) {
    Secret secret = Secret.bearer(http.header("Authorization"));
    String agent = http.userAgent();
    if (secret.is(Secret.Kind.ATTEMPT)) {
      Attempts.Attempt attempt = store.attempts().find(secret).orElseThrow(Secret::unknown);
      Operation op = store.ledger().get(attempt.operationId());
      if (op.claimSeconds() != null && op.open()) {
        store.outside().markCredentialUsed(op.id());
      }
      return new Caller(
          rights(op.workspaceId(), op.principal()),
          new Caller.Attempting(op, attempt.number()),
          null,
          attempt.admitted(),
          agent);
    } else if (secret.is(Secret.Kind.QUERY)) {
      Queries.Query query = store.queries().running(secret).orElseThrow(Secret::unknown);
      return new Caller(
          rights(query.workspaceId(), query.principal()),
          null,
          query.id(),
          query.admitted(),
          agent);
    }
    return new Caller(
        store.grants().rightsOf(store.tokens().authenticate(secret, http.header("Junction-User"))),
        null,
        null,
        null,
        agent);
  }

  /** The gate has recorded what it allowed a statement, so only the face's denials are news. */
  private void recordDecisions(Caller caller, boolean onlyDenials) {
    List<Rights.Decision> decisions =
        caller.rights().decisions().stream().filter(d -> !onlyDenials || !d.allowed()).toList();
    store
        .accessEvents()
        .record(caller.subject(), decisions, AccessEvents.Source.FACE, caller.statementId());
  }

  private Rights rights(UUID workspaceId, String principal) {
    return store.grants().rightsOf(new Subject(store.workspaces().get(workspaceId), principal));
  }
}
