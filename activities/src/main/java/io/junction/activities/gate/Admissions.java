package io.junction.activities.gate;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import io.junction.ledger.access.Subject;
import io.junction.ledger.operation.Ledger;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The admit step. The HTTP API calls it too, to answer replays and refusals without a workflow. */
public final class Admissions {
  /** What the admit step finds. */
  public sealed interface Entrance {
    /** The ledger has this operation, or another with its key. */
    record Known(UUID operationId) implements Entrance {}

    /** The gate lets it in. */
    record Fresh(Scope scope) implements Entrance {}
  }

  private final Ledger ledger;
  private final Gate gate;
  private final Limits limits;

  public Admissions(Ledger ledger, Gate gate, Limits limits) {
    this.ledger = ledger;
    this.gate = gate;
    this.limits = limits;
  }

  /**
   * A hit on the key skips the gate and the limits, so a resent DROP gets its stored result.
   *
   * @param limited false for a request that has been counted against the limits already
   */
  public Entrance admit(
      Subject subject, UUID id, @Nullable String key, StatementRequest request, boolean limited) {
    RequestRules.check(key, request);
    Optional<Entrance> known = known(subject, key, request);
    if (known.isPresent()) {
      return known.get();
    }
    try {
      if (limited) {
        limits.checkRate(subject.workspace());
      }
      Scope scope = gate.admit(subject, id, request);
      if (limited && scope.plan() != null) {
        limits.checkQueue(subject.workspace());
      }
      return new Entrance.Fresh(scope);
    } catch (JunctionException refusal) {
      // A twin of this request may have opened, and even dropped the table, since the first look.
      return known(subject, key, request).orElseThrow(() -> refusal);
    }
  }

  private Optional<Entrance> known(
      Subject subject, @Nullable String key, StatementRequest request) {
    try {
      return ledger.holderOfKey(subject, key, request).map(Entrance.Known::new);
    } catch (JunctionException e) {
      if (e.code() == ErrorCode.IDEMPOTENCY_CONFLICT && gate.isQuery(request)) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
