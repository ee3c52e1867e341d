package io.junction.service.statement;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Notifications;
import io.junction.ledger.operation.Openings;
import io.junction.protocol.WriteRequest;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Starts a write's workflow, and finds the ledger entry that answers for it. */
final class WriteLauncher {
  /** How long a request waits for its workflow to open the entry, whatever its own wait is. */
  private static final Duration OPEN_TIMEOUT = Duration.ofSeconds(15);

  /** Most entries open within this time, without a call to the workflow to ask why not. */
  private static final Duration USUAL_OPEN_TIME = Duration.ofMillis(300);

  private final WorkflowStarter starter;
  private final Openings openings;
  private final Notifications notifications;

  @Inject
  WriteLauncher(WorkflowStarter starter, Openings openings, Notifications notifications) {
    this.starter = starter;
    this.openings = openings;
    this.notifications = notifications;
  }

  /**
   * Completes with the id of the request's entry once that is open: its own, or that of the key's
   * winner.
   *
   * @param discard told the request's id once it is certain that no entry with it will open
   */
  CompletableFuture<UUID> launch(
      Subject subject, WriteRequest request, Consumer<UUID> discard, Executor executor) {
    UUID id = request.operationId();
    return CompletableFuture.completedFuture(request)
        .thenApply(starter::start)
        .thenCompose(
            workflow -> awaitEntry(id, workflow, () -> findEntry(subject, request), executor))
        .whenComplete(
            (entry, failure) -> {
              if (failure == null
                  ? !entry.equals(id)
                  : failure.getCause() instanceof JunctionException e && e.refusal()) {
                discard.accept(id);
              }
            });
  }

  private CompletableFuture<UUID> awaitEntry(
      UUID id, WorkflowStarter.Started workflow, Supplier<Optional<UUID>> find, Executor executor) {
    return notifications
        .watch(id, USUAL_OPEN_TIME, () -> ownEntry(id), Optional::isPresent, executor)
        .thenCompose(
            entry ->
                entry.isPresent()
                    ? CompletableFuture.completedFuture(entry)
                    : askWorkflow(id, workflow, find, executor))
        .thenApply(entry -> entry.orElseThrow(WriteLauncher::notOpened));
  }

  /** The workflow may have been refused, or lost the key to a write that has failed since. */
  private CompletableFuture<Optional<UUID>> askWorkflow(
      UUID id, WorkflowStarter.Started workflow, Supplier<Optional<UUID>> find, Executor executor) {
    CompletableFuture<Optional<UUID>> result = workflow.result(OPEN_TIMEOUT);
    var unused = result.whenComplete((entry, failure) -> notifications.nudge(id));
    Supplier<Optional<UUID>> either = () -> find.get().or(() -> result.getNow(Optional.empty()));
    return notifications.watch(id, OPEN_TIMEOUT, either, Optional::isPresent, executor);
  }

  private Optional<UUID> ownEntry(UUID id) {
    return Optional.of(id).filter(openings::exists);
  }

  private Optional<UUID> findEntry(Subject subject, WriteRequest request) {
    try {
      return ownEntry(request.operationId())
          .or(() -> openings.holderOfKey(subject, request.key(), request.statement()));
    } catch (JunctionException e) {
      // Only the workflow may refuse now: it runs, and the key's holder may fail and free the key.
      if (e.code() == ErrorCode.IDEMPOTENCY_CONFLICT) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static JunctionException notOpened() {
    return new JunctionException(
        ErrorCode.UNAVAILABLE,
        "The write was handed to Temporal and has not opened its ledger entry yet. Send it again with the same key.");
  }
}
