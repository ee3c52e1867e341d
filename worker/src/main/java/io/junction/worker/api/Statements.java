package io.junction.worker.api;

import io.junction.activities.gate.Admissions;
import io.junction.activities.read.Results;
import io.junction.activities.write.Verdicts;
import io.junction.activities.write.WriteActivities;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.ledger.Store;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Changes;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.query.Queries;
import io.junction.starter.WriteStarter;
import io.junction.workflows.Failures;
import io.junction.workflows.write.Plan;
import io.junction.workflows.write.WriteRequest;
import io.temporal.client.WorkflowStub;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts, follows and cancels statements for the HTTP API. */
final class Statements {
  /** How long a request waits for its workflow to open the entry, whatever its own wait is. */
  private static final Duration OPENING = Duration.ofSeconds(15);

  /**
   * What a write needs beside its request, kept under its id.
   *
   * @param store called once the gate has admitted the write, before its workflow starts
   * @param discard called if no entry with that id will open
   */
  record Attachment(BiConsumer<UUID, Plan> store, Consumer<UUID> discard) {
    static final Attachment NONE = new Attachment((id, plan) -> {}, id -> {});
  }

  private final Api.Services services;
  private final Store store;
  private final Changes changes;
  private final Results results;
  private final WriteStarter starter;

  Statements(Api.Services services, Results results) {
    this.services = services;
    this.store = services.lake().store();
    this.changes = services.changes();
    this.results = results;
    this.starter = new WriteStarter(services.temporal());
  }

  Statement submit(Rights rights, @Nullable String key, StatementRequest request, Duration wait) {
    return submit(rights, key, request, wait, Attachment.NONE);
  }

  Statement submit(
      Rights rights,
      @Nullable String key,
      StatementRequest request,
      Duration wait,
      Attachment attachment) {
    long start = System.nanoTime();
    UUID id = UUID.randomUUID();
    Admissions.Entrance entrance =
        services.engine().admissions().admit(rights.subject(), id, key, request);
    UUID entry;
    if (entrance instanceof Admissions.Entrance.Query query) {
      services.reads().start(id, rights.subject(), query.scope(), request);
      return get(rights, id, wait);
    } else if (entrance instanceof Admissions.Entrance.Write write) {
      attachment.store().accept(id, write.plan());
      entry =
          startWith(
              attachment,
              rights.subject(),
              new WriteRequest(
                  id,
                  rights.subject().actor(),
                  key,
                  request,
                  WriteActivities.API_WRITER,
                  write.plan()));
    } else {
      entry = ((Admissions.Entrance.Known) entrance).operationId();
    }
    Statement statement =
        follow(store.history().brief(entry), wait.minusNanos(System.nanoTime() - start))
            .withSql(request.sql());
    return entry.equals(id) ? statement : statement.asReplay();
  }

  /**
   * The statement once it has ended, or as it is after the wait. The viewer is null for an admin.
   */
  Statement get(@Nullable Rights viewer, UUID id, Duration wait) {
    Optional<Statement> write = store.history().find(viewer, id);
    if (write.isPresent()) {
      return follow(write.get(), wait).withSql(write.get().sql());
    }
    Queries.Query query =
        changes.await(
            id,
            wait,
            () -> results.find(viewer, id).orElseThrow(() -> History.notFound(id)),
            q -> q.state() != State.RUNNING);
    return results.statement(viewer, query);
  }

  /** The ledger takes the cancellation first, so it holds even while Temporal is away. */
  Statement cancel(@Nullable Rights viewer, UUID id, Duration wait) {
    Statement statement = get(viewer, id, Duration.ZERO);
    String workflowId = statement.workflowId();
    if (statement.ended()) {
      return statement;
    } else if (statement.outcome() == null) {
      store.queries().stop(id, StatementError.of(ErrorCode.CANCELLED, "The query was cancelled."));
    } else if (workflowId == null) {
      Operation op = store.ledger().get(id);
      if (op.claimSeconds() == null) {
        store.attempts().cancel(id);
        services.lake().settlement().giveUp(op, Verdicts.cancelled());
        return get(viewer, id, Duration.ZERO);
      }
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "Another engine runs this operation. Its writer or an admin closes it with POST /v1/operations/"
              + id
              + "/close.");
    } else {
      store.attempts().cancel(id);
      services.runs().cancel(workflowId);
    }
    return get(viewer, id, wait);
  }

  /** When it is unknown whether the workflow started, the attachment stays for it. */
  private UUID startWith(Attachment attachment, Subject subject, WriteRequest request) {
    UUID id = request.operationId();
    try {
      UUID entry = startWrite(subject, request);
      if (!entry.equals(id)) {
        attachment.discard().accept(id);
      }
      return entry;
    } catch (JunctionException e) {
      if (e.refusal()) {
        attachment.discard().accept(id);
      }
      throw e;
    }
  }

  /**
   * Returns the id of the request's entry once that is open: its own, or that of the key's winner.
   */
  private UUID startWrite(Subject subject, WriteRequest request) {
    UUID id = request.operationId();
    WorkflowStub workflow = starter.start(request);
    Supplier<Optional<UUID>> opened =
        () ->
            store
                .ledger()
                .find(id)
                .map(Operation::id)
                .or(
                    () ->
                        store.openings().holderOfKey(subject, request.key(), request.statement()));
    Optional<UUID> entry = changes.await(id, Duration.ofMillis(300), opened, Optional::isPresent);
    if (entry.isPresent()) {
      return entry.get();
    }
    // The workflow may have been refused, or lost the key to a write that has failed since.
    CompletableFuture<Statement> result =
        workflow.getResultAsync(OPENING.toSeconds(), TimeUnit.SECONDS, Statement.class);
    CompletableFuture<Statement> nudging =
        result.whenComplete((statement, failure) -> changes.nudge(id));
    return changes
        .await(id, OPENING, () -> opened.get().or(() -> entryOf(nudging)), Optional::isPresent)
        .orElseThrow(
            () ->
                new JunctionException(
                    ErrorCode.UNAVAILABLE,
                    "The write was handed to Temporal and has not opened its ledger entry yet. Send it again with the same key."));
  }

  private static Optional<UUID> entryOf(CompletableFuture<Statement> result) {
    try {
      return result.isDone() ? Optional.of(result.join().id()) : Optional.empty();
    } catch (CompletionException e) {
      Optional<JunctionException> refusal = Failures.refusal(e);
      if (refusal.isPresent()) {
        throw refusal.get();
      }
      return Optional.empty();
    }
  }

  /** If the ledger goes away meanwhile, the caller still gets the id, and the last known state. */
  private Statement follow(Statement known, Duration wait) {
    if (known.ended() || wait.isNegative() || wait.isZero()) {
      return known;
    }
    try {
      return changes.await(
          known.id(), wait, () -> store.history().brief(known.id()), Statement::ended);
    } catch (JunctionException away) {
      return known;
    }
  }
}
