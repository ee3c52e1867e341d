package io.junction.service.write;

import io.junction.commit.recovery.Recovery;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import io.junction.engine.Scope;
import io.junction.ledger.access.Subject;
import io.junction.ledger.operation.Openings;
import io.junction.protocol.Plan;
import io.junction.service.gate.Gate;
import io.junction.service.gate.Limits;
import io.junction.service.gate.RequestRules;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The admit step. The HTTP API calls it too, to answer replays and refusals without a workflow. */
public final class Admissions {
  /** What the admit step finds. */
  public sealed interface Result {
    /** The ledger has this operation, or another with its key. */
    record Known(UUID operationId) implements Result {}

    /** The gate lets a new write in. */
    record Write(Plan plan) implements Result {}

    /** The gate lets a query in. */
    record Query(Scope scope) implements Result {}
  }

  private final Openings openings;
  private final Gate gate;
  private final Jobs jobs;
  private final Limits limits;
  private final Recovery recovery;

  @Inject
  Admissions(Openings openings, Gate gate, Jobs jobs, Limits limits, Recovery recovery) {
    this.recovery = recovery;
    this.openings = openings;
    this.gate = gate;
    this.jobs = jobs;
    this.limits = limits;
  }

  /** A hit on the key skips the gate and the limits, so a resent DROP gets its stored result. */
  public Result admit(Subject subject, UUID id, @Nullable String key, StatementRequest request) {
    RequestRules.check(key, request);
    Optional<Result> known = known(subject, key, request);
    if (known.isEmpty() && recovery.catchUp(subject.workspace().id())) {
      known = known(subject, key, request);
    }
    if (known.isPresent()) {
      return known.get();
    }
    try {
      limits.checkRate(subject.workspace());
      Result result = jobs.of(request).admit(new Job.Request(id, subject, request));
      if (result instanceof Result.Write write) {
        RequestRules.checkDryRun(request, write.plan());
        limits.checkQueue(subject.workspace());
      }
      return result;
    } catch (JunctionException refusal) {
      // A twin of this request may have opened, and even dropped the table, since the first look.
      return known(subject, key, request)
          // A task's SQL is Junction's, and a position in it would mislead.
          .orElseThrow(() -> request.runsSql() ? refusal : refusal.at(null));
    }
  }

  private Optional<Result> known(Subject subject, @Nullable String key, StatementRequest request) {
    try {
      return openings.holderOfKey(subject, key, request).map(Result.Known::new);
    } catch (JunctionException e) {
      if (e.code() == ErrorCode.IDEMPOTENCY_CONFLICT && gate.isQuery(request)) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
