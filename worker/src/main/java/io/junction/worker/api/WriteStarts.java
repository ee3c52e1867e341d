package io.junction.worker.api;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.ledger.Store;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Changes;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.WriteRequest;
import io.junction.starter.WriteStarter;
import io.junction.workflows.Failures;
import io.temporal.client.WorkflowStub;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Starts a write's workflow, and finds the ledger entry that answers for it. */
final class WriteStarts {
  /** How long a request waits for its workflow to open the entry, whatever its own wait is. */
  private static final Duration OPENING = Duration.ofSeconds(15);

  /** Most entries open within this time, without a call to Temporal to ask why not. */
  private static final Duration USUAL_OPENING = Duration.ofMillis(300);

  private final WriteStarter starter;
  private final Store store;
  private final Changes changes;

  WriteStarts(WriteStarter starter, Store store, Changes changes) {
    this.starter = starter;
    this.store = store;
    this.changes = changes;
  }

  /**
   * Completes with the id of the request's entry once that is open: its own, or that of the key's
   * winner.
   *
   * @param discard told the request's id once it is certain that no entry with it will open
   */
  CompletableFuture<UUID> start(
      Subject subject, WriteRequest request, Consumer<UUID> discard, Executor threads) {
    UUID id = request.operationId();
    Supplier<Optional<UUID>> opened = () -> opened(subject, request);
    return CompletableFuture.completedFuture(request)
        .thenApply(starter::start)
        .thenCompose(
            workflow ->
                changes
                    .watch(id, USUAL_OPENING, opened, Optional::isPresent, threads)
                    .thenCompose(
                        entry ->
                            entry
                                .map(CompletableFuture::completedFuture)
                                .orElseGet(() -> askWorkflow(id, workflow, opened, threads))))
        .whenComplete(
            (entry, failure) -> {
              if (failure == null
                  ? !entry.equals(id)
                  : failure.getCause() instanceof JunctionException e && e.refusal()) {
                discard.accept(id);
              }
            });
  }

  private Optional<UUID> opened(Subject subject, WriteRequest request) {
    try {
      return store
          .ledger()
          .find(request.operationId())
          .map(Operation::id)
          .or(() -> store.openings().holderOfKey(subject, request.key(), request.statement()));
    } catch (JunctionException e) {
      // Only the workflow may refuse now: it runs, and the key's holder may fail and free the key.
      if (e.code() == ErrorCode.IDEMPOTENCY_CONFLICT) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** The workflow may have been refused, or lost the key to a write that has failed since. */
  private CompletableFuture<UUID> askWorkflow(
      UUID id, WorkflowStub workflow, Supplier<Optional<UUID>> opened, Executor threads) {
    CompletableFuture<Statement> result =
        workflow.getResultAsync(OPENING.toSeconds(), TimeUnit.SECONDS, Statement.class);
    var unused = result.whenComplete((statement, failure) -> changes.nudge(id));
    return changes
        .watch(
            id, OPENING, () -> opened.get().or(() -> entryOf(result)), Optional::isPresent, threads)
        .thenApply(entry -> entry.orElseThrow(WriteStarts::notOpened));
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

  private static JunctionException notOpened() {
    return new JunctionException(
        ErrorCode.UNAVAILABLE,
        "The write was handed to Temporal and has not opened its ledger entry yet. Send it again with the same key.");
  }
}
