package io.junction.ledger.operation;

import static java.util.Objects.requireNonNull;

import io.junction.contract.Outcome;
import io.junction.contract.Waiting;
import io.junction.ledger.operation.Transition.Effect;
import io.junction.protocol.Claim;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies {@link Lifecycle} to an entry under its row's lock. No state changes in any other way.
 */
@Singleton
public final class Ledger {
  /** Tells a workflow that the ledger has changed. A hint: every waiter also looks by itself. */
  public interface Waker {
    void wake(String workflowId);
  }

  private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);

  private final Operations operations;
  private final Turns turns;
  private final Waker waker;
  private final Map<Outcome, Long> closed = new ConcurrentHashMap<>();

  @Inject
  public Ledger(Operations operations, Turns turns, Waker waker) {
    this.operations = operations;
    this.turns = turns;
    this.waker = waker;
  }

  public Operation get(UUID id) {
    return operations.get(id);
  }

  /** False if the event changes nothing, as when it comes too late or a second time. */
  public boolean apply(UUID id, Event event) {
    return operations.transaction(() -> apply(operations.lock(id), event).isPresent());
  }

  /** Applies an event to one entry, or to each member of a group, in one transaction. */
  public void applyToAll(Collection<UUID> ids, Function<Operation, Event> event) {
    operations.transaction(() -> applyToLocked(operations.lockAll(List.copyOf(ids)), event));
  }

  /** Returns the next state of an entry that the surrounding transaction has locked. */
  Optional<OperationState> apply(Operation locked, Event event) {
    return Optional.ofNullable(applyToLocked(List.of(locked), any -> event).get(locked.id()))
        .map(Transition::state);
  }

  /** The same for a group's members. Returns the transitions that were taken. */
  Map<UUID, Transition> applyToLocked(List<Operation> locked, Function<Operation, Event> event) {
    Map<UUID, Transition> taken = new LinkedHashMap<>();
    locked.forEach(
        op -> Lifecycle.apply(op, event.apply(op)).ifPresent(t -> taken.put(op.id(), t)));
    if (!taken.isEmpty()) {
      operations.save(taken);
      operations.afterCommit(() -> announce(locked, taken));
    }
    return taken;
  }

  /** Numbers the next attempt, unless the operation must wait or has only to be settled. */
  public Claim claim(UUID id) {
    return operations.transaction(
        () -> {
          Operation op = operations.lock(id);
          if (!op.mayRun()) {
            return new Claim(id, op.attempt(), false, null, op.timeLeft());
          }
          Waiting waiting = turnOf(op).orElse(null);
          OperationState next =
              apply(op, waiting == null ? new Event.Claimed() : new Event.Delayed(waiting))
                  .orElse(op.state());
          return new Claim(id, next.attempt().number(), waiting == null, waiting, op.timeLeft());
        });
  }

  /** Why an operation does not have the turn yet. */
  public Optional<Waiting> turnOf(Operation op) {
    String what =
        op.inTransaction()
            ? "in this transaction"
            : op.editsIndex() ? "on one of its tables" : "on " + op.target();
    return turns
        .blockerOf(op.id())
        .map(
            older ->
                new Waiting(
                    Waiting.Reason.TURN,
                    older,
                    "Operation " + older + " has the turn " + what + "."));
  }

  /**
   * Notes that an attempt ended in a fault. Returns how many have, less those under which the
   * engine stopped.
   */
  public int countFault(Claim claim) {
    apply(claim.operationId(), new Event.Faulted(claim.attempt(), false));
    return get(claim.operationId()).state().counts().faulty().size()
        - operations.engineStops(claim.operationId());
  }

  /** Notes that an attempt met an unexpected exception. Returns how many have. */
  public int countUnexpected(Claim claim) {
    apply(claim.operationId(), new Event.Faulted(claim.attempt(), true));
    return get(claim.operationId()).state().counts().unexpected().size();
  }

  /** Wakes the writes whose turn has come now that this entry is closed. Safe to repeat. */
  public void passTurns(UUID closedId) {
    turns.freedBy(closedId).forEach(waker::wake);
  }

  /** How many entries this process has closed with an outcome. */
  public long closedAs(Outcome outcome) {
    return closed.getOrDefault(outcome, 0L);
  }

  /** Callers who wait for the statement are woken by a trigger of PostgreSQL. */
  private void announce(List<Operation> before, Map<UUID, Transition> taken) {
    before.stream()
        .filter(op -> taken.containsKey(op.id()))
        .forEach(op -> announce(op, requireNonNull(taken.get(op.id()))));
    // A write that waits for one member of a group waits for them all.
    taken.entrySet().stream()
        .filter(one -> one.getValue().effects().contains(Effect.PASS_TURNS))
        .findFirst()
        .ifPresent(one -> passTurns(one.getKey()));
  }

  private void announce(Operation op, Transition taken) {
    if (op.open() && taken.state().phase() instanceof OperationState.Closed end) {
      LOG.info("Operation {} is {}", op.id(), end.outcome().code());
      closed.merge(end.outcome(), 1L, Long::sum);
    }
    if (taken.effects().contains(Effect.WAKE_WORKFLOW)
        && op.driver() instanceof Driver.Workflow workflow) {
      waker.wake(workflow.id());
    }
  }
}
