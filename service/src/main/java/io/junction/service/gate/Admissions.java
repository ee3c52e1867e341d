package io.junction.service.gate;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.ledger.access.Subject;
import io.junction.ledger.operation.Openings;
import io.junction.protocol.Plan;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The admit step. The HTTP API calls it too, to answer replays and refusals without a workflow. */
public final class Admissions {
  /** What the admit step finds. */
  public sealed interface Entrance {
    /** The ledger has this operation, or another with its key. */
    record Known(UUID operationId) implements Entrance {}

    /** The gate lets a new write in. */
    record Write(Plan plan) implements Entrance {}

    /** The gate lets a query in. */
    record Query(Scope scope) implements Entrance {}
  }

  private final Openings openings;
  private final Gate gate;
  private final Reversals reversals;
  private final Limits limits;

  public Admissions(Openings openings, Gate gate, Reversals reversals, Limits limits) {
    this.reversals = reversals;
    this.openings = openings;
    this.gate = gate;
    this.limits = limits;
  }

  /** A hit on the key skips the gate and the limits, so a resent DROP gets its stored result. */
  public Entrance admit(Subject subject, UUID id, @Nullable String key, StatementRequest request) {
    RequestRules.check(key, request);
    Optional<Entrance> known = known(subject, key, request);
    if (known.isPresent()) {
      return known.get();
    }
    try {
      limits.checkRate(subject.workspace());
      Entrance entrance = decide(subject, id, request);
      if (entrance instanceof Entrance.Write write) {
        RequestRules.checkDryRun(request, write.plan());
        limits.checkQueue(subject.workspace());
      }
      return entrance;
    } catch (JunctionException refusal) {
      // A twin of this request may have opened, and even dropped the table, since the first look.
      return known(subject, key, request).orElseThrow(() -> refusal);
    }
  }

  private Entrance decide(Subject subject, UUID id, StatementRequest request) {
    if (request.task() instanceof Task.Undo undo) {
      return new Entrance.Write(reversals.undo(subject, id, undo).plan());
    } else if (request.task() instanceof Task.Undrop undrop) {
      return new Entrance.Write(reversals.undrop(subject, id, undrop).plan());
    }
    Scope scope = gate.admit(subject, id, request);
    return scope.plan() == null ? new Entrance.Query(scope) : new Entrance.Write(scope.plan());
  }

  private Optional<Entrance> known(
      Subject subject, @Nullable String key, StatementRequest request) {
    try {
      return openings.holderOfKey(subject, key, request).map(Entrance.Known::new);
    } catch (JunctionException e) {
      if (e.code() == ErrorCode.IDEMPOTENCY_CONFLICT && gate.isQuery(request)) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
