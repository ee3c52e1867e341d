package io.junction.worker.api;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.ledger.Store;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Rights;
import io.junction.ledger.db.Changes;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.query.Queries;
import io.junction.protocol.Plan;
import io.junction.protocol.WriteRequest;
import io.junction.service.gate.Admissions;
import io.junction.service.read.Results;
import io.junction.service.write.Verdicts;
import io.junction.starter.WriteStarter;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts, follows and cancels statements for the HTTP API. */
final class Statements {
  /**
   * What a write needs beside its request, kept under its id.
   *
   * @param store called once the gate has admitted the write, before its workflow starts
   * @param discard called if no entry with that id will open
   */
  record Attachment(BiConsumer<UUID, Plan> store, Consumer<UUID> discard) {
    static final Attachment NONE = new Attachment((id, plan) -> {}, id -> {});
  }

  /**
   * How long a caller waits for its statement to end. No thread waits with it.
   *
   * @param threads where the ledger is read again
   */
  record Wait(long endNanos, Executor threads) {
    Duration left() {
      return Duration.ofNanos(endNanos - System.nanoTime());
    }
  }

  private final Api.Services services;
  private final Store store;
  private final Changes changes;
  private final Results results;
  private final WriteStarts starts;

  Statements(Api.Services services, Results results) {
    this.services = services;
    this.store = services.lake().store();
    this.changes = services.changes();
    this.results = results;
    this.starts = new WriteStarts(new WriteStarter(services.temporal()), store, changes);
  }

  CompletableFuture<Statement> submit(
      Rights rights, @Nullable String key, StatementRequest request, Wait wait) {
    return submit(rights, key, request, wait, Attachment.NONE);
  }

  /** The attachment is stored before this returns. */
  CompletableFuture<Statement> submit(
      Rights rights,
      @Nullable String key,
      StatementRequest request,
      Wait wait,
      Attachment attachment) {
    UUID id = UUID.randomUUID();
    Admissions.Result entrance =
        services.engine().admissions().admit(rights.subject(), id, key, request);
    CompletableFuture<UUID> opened;
    if (entrance instanceof Admissions.Result.Query query) {
      services.reads().start(id, rights.subject(), query.scope(), request);
      return followQuery(new Caller.Token(rights, null), id, wait);
    } else if (entrance instanceof Admissions.Result.Write write) {
      attachment.store().accept(id, write.plan());
      opened =
          starts.start(
              rights.subject(),
              new WriteRequest(
                  id,
                  rights.subject().actor(),
                  key,
                  request,
                  WriteRequest.API_WRITER,
                  write.plan()),
              attachment.discard(),
              wait.threads());
    } else {
      opened =
          CompletableFuture.completedFuture(((Admissions.Result.Known) entrance).operationId());
    }
    return opened
        .thenCompose(entry -> followWrite(store.history().brief(entry), wait))
        .thenApply(statement -> statement.id().equals(id) ? statement : statement.asReplay());
  }

  /**
   * The statement once it has ended, or as it is after the wait. The caller is null for an admin.
   */
  CompletableFuture<Statement> get(Caller caller, UUID id, Wait wait) {
    return store
        .history()
        .find(caller, id)
        .map(
            write ->
                write.ended()
                    ? CompletableFuture.completedFuture(write)
                    : followWrite(write.withSql(null), wait))
        .orElseGet(() -> followQuery(caller, id, wait));
  }

  /** The ledger takes the cancellation first, so it holds even while Temporal is away. */
  CompletableFuture<Statement> cancel(Caller caller, UUID id, Wait wait) {
    Optional<Statement> write = store.history().find(caller, id);
    if (write.isEmpty()) {
      store
          .queries()
          .stop(
              query(caller, id).id(),
              StatementError.of(ErrorCode.CANCELLED, "The query was cancelled."));
    } else if (!write.get().ended()) {
      cancelWrite(id, write.get().workflowId());
    }
    return get(caller, id, wait);
  }

  private void cancelWrite(UUID id, @Nullable String workflowId) {
    if (workflowId != null) {
      store.attempts().cancel(id);
      services.runs().cancel(workflowId);
      return;
    }
    Operation op = store.ledger().get(id);
    if (op.claimSeconds() != null) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "Another engine runs this operation. Its writer or an admin closes it with POST /v1/operations/"
              + id
              + "/close.");
    }
    store.attempts().cancel(id);
    services.lake().settlement().giveUp(op, Verdicts.cancelled());
  }

  private Queries.Query query(Caller caller, UUID id) {
    return results.find(caller, id).orElseThrow(() -> History.notFound(id));
  }

  private CompletableFuture<Statement> followQuery(Caller caller, UUID id, Wait wait) {
    return changes
        .watch(
            id,
            wait.left(),
            () -> query(caller, id),
            q -> q.state() != State.RUNNING,
            wait.threads())
        .thenApply(query -> results.statement(caller, query));
  }

  /**
   * The SQL, which may be large, is read only after the wait. If the ledger goes away meanwhile,
   * the caller still gets the id, and the last known state.
   */
  private CompletableFuture<Statement> followWrite(Statement known, Wait wait) {
    UUID id = known.id();
    return changes
        .watch(id, wait.left(), () -> store.history().brief(id), Statement::ended, wait.threads())
        .thenApply(statement -> statement.withSql(store.history().sql(id)))
        .exceptionallyCompose(
            failure ->
                failure.getCause() instanceof JunctionException
                    ? CompletableFuture.completedFuture(known)
                    : CompletableFuture.failedFuture(failure));
  }
}
