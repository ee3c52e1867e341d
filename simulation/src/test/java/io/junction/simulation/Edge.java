package io.junction.simulation;

import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Lifecycle;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OperationState;
import io.junction.ledger.operation.Transition;
import io.junction.protocol.Action;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;

/** A kind of transition: an arrow of the state diagram. */
record Edge(String from, String event, String to) {
  private record Kind(Driver driver, Action action, UUID transactionId) {}

  static Edge of(OperationState before, Transition transition) {
    return new Edge(
        nameOf(before), transition.event().getClass().getSimpleName(), nameOf(transition.state()));
  }

  /**
   * Those that the lifecycle can take, found by giving each event to each state that it reaches.
   */
  static Set<Edge> possible() {
    Set<Edge> edges = new HashSet<>();
    Driver lease = new Driver.Lease(Duration.ofHours(2), 0, true, false);
    Driver workflow = new Driver.Workflow("w");
    List<Kind> kinds =
        List.of(
            new Kind(workflow, Action.CREATE_TABLE, null),
            new Kind(lease, Action.CREATE_TABLE, null),
            new Kind(workflow, Action.TRANSACTION, null),
            new Kind(workflow, Action.WRITE_DATA, new UUID(0, 1)));
    for (Kind kind : kinds) {
      Set<OperationState> seen = new HashSet<>();
      Queue<OperationState> next =
          new ArrayDeque<>(
              List.of(
                  Lifecycle.opened(
                      kind.driver,
                      Instant.EPOCH.plusSeconds(60),
                      kind.action == Action.TRANSACTION)));
      while (!next.isEmpty()) {
        OperationState state = next.remove();
        for (Event event : events()) {
          Lifecycle.apply(operation(kind, state), event)
              .ifPresent(
                  transition -> {
                    edges.add(of(state, transition));
                    OperationState reached = transition.state();
                    if (reached.attempt().number() < 2
                        && reached.intentSerial() < 2
                        && seen.add(reached)) {
                      next.add(reached);
                    }
                  });
        }
      }
    }
    return edges;
  }

  /** At least one of each type. */
  static List<Event> events() {
    Proof proof = new Proof(Proof.Kind.FENCE, "");
    StatementError error = Operation.OVERTAKEN;
    return List.of(
        new Event.Claimed(),
        new Event.CommitRequested(),
        new Event.Staged(1, null),
        new Event.Restarted(1),
        new Event.Started(1),
        new Event.Revoked(1),
        new Event.Stopped(1, error, null),
        new Event.Faulted(1, false),
        new Event.Overtaken(),
        new Event.Delayed(Waiting.of(Waiting.Reason.RETRY, "")),
        new Event.CancelRequested(),
        new Event.Renewed(),
        new Event.IntentStored(1, List.of()),
        new Event.UpstreamReplied(1, error),
        new Event.SenderDismissed(1),
        new Event.Landed(1, proof),
        new Event.Lost(1, true),
        new Event.IndexChanged(1, proof),
        new Event.CommittedElsewhere(1, proof),
        new Event.Ended(1, error, proof),
        new Event.Ended(1, null, proof),
        new Event.Compensated());
  }

  private static Operation operation(Kind kind, OperationState state) {
    UUID id = new UUID(0, 0);
    return new Operation(
        id,
        id,
        "ana",
        kind.driver,
        "VERB",
        kind.action,
        "t",
        null,
        List.of(),
        Instant.EPOCH,
        false,
        false,
        false,
        null,
        1,
        kind.transactionId,
        state,
        Instant.EPOCH);
  }

  private static String nameOf(OperationState state) {
    return state.phase() instanceof OperationState.Closed closed
        ? closed.outcome().code()
        : state.phase().getClass().getSimpleName().toLowerCase(Locale.ROOT);
  }
}
