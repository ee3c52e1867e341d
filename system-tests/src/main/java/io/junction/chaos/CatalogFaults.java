package io.junction.chaos;

import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Faults;
import io.junction.local.faults.Match;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Faults in the Iceberg REST traffic. Each waits at a proxy for the next request that it fits. */
final class CatalogFaults {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration MIN_HOLD = Duration.ofMillis(300);
  private static final Duration MAX_HOLD = Duration.ofSeconds(8);

  private final Faults faults;

  private CatalogFaults(Faults faults) {
    this.faults = faults;
  }

  /**
   * Spark is never told a false 200, nor a false 4xx other than 429. It has to believe its catalog,
   * and after a false 409 it deletes live files itself.
   */
  static Map<FaultKind, Injection> afterSpark(Faults faults) {
    CatalogFaults at = new CatalogFaults(faults);
    return Map.of(
        FaultKind.SPARK_COMMIT_DROPPED,
        at.commit(FaultAction.dropRequest()),
        FaultKind.SPARK_REPLY_DROPPED,
        at.commit(FaultAction.dropReply()),
        FaultKind.SPARK_REPLY_DELAYED,
        at.held(FaultAction.holdReply()),
        FaultKind.SPARK_FALSE_ERROR,
        at.commit(FaultAction.falsify(500), FaultAction.falsify(503), FaultAction.falsify(429)),
        FaultKind.SPARK_COMMIT_HELD,
        at.held(FaultAction.holdRequest(), FaultAction.holdRequestAndAnswer(500)),
        FaultKind.SPARK_LOAD_FAILED,
        at.load(FaultAction.dropReply(), FaultAction.refuse(500), FaultAction.refuse(503)));
  }

  /** The face believes nothing that the upstream says about a commit, so any lie goes. */
  static Map<FaultKind, Injection> beforeUpstream(Faults faults) {
    CatalogFaults at = new CatalogFaults(faults);
    return Map.of(
        FaultKind.UPSTREAM_COMMIT_DROPPED,
        at.commit(FaultAction.dropRequest()),
        FaultKind.UPSTREAM_REPLY_DROPPED,
        at.commit(FaultAction.dropReply()),
        FaultKind.UPSTREAM_REPLY_DELAYED,
        at.held(FaultAction.holdReply()),
        FaultKind.UPSTREAM_FALSE_ERROR,
        at.commit(
            IntStream.of(400, 403, 429, 500, 503)
                .mapToObj(FaultAction::falsify)
                .toArray(FaultAction[]::new)),
        FaultKind.UPSTREAM_FALSE_CONFLICT,
        at.commit(FaultAction.falsify(409)),
        FaultKind.UPSTREAM_FALSE_SUCCESS,
        at.commit(FaultAction.pretendSuccess()),
        FaultKind.UPSTREAM_COMMIT_HELD,
        at.held(
            FaultAction.holdRequest(),
            FaultAction.holdRequestAndAnswer(500),
            FaultAction.holdRequestAndAnswer(409)),
        FaultKind.UPSTREAM_LOAD_FAILED,
        at.load(
            FaultAction.dropReply(),
            FaultAction.refuse(404),
            FaultAction.refuse(500),
            FaultAction.refuse(503)));
  }

  private Injection commit(FaultAction... choices) {
    return (random, wanted) ->
        inject(Match.commit(), Injection.oneOf(random, choices), Duration.ZERO, wanted);
  }

  private Injection load(FaultAction... choices) {
    return (random, wanted) ->
        inject(Match.load(), Injection.oneOf(random, choices), Duration.ZERO, wanted);
  }

  private Injection held(FaultAction... choices) {
    return (random, wanted) ->
        inject(
            Match.commit(),
            Injection.oneOf(random, choices),
            Injection.between(random, MIN_HOLD, MAX_HOLD),
            wanted);
  }

  private Optional<String> inject(
      Match match, FaultAction action, Duration hold, BooleanSupplier wanted)
      throws InterruptedException {
    Fault fault = faults.once(match, action);
    try {
      while (fault.timesFired() == 0 && wanted.getAsBoolean()) {
        Thread.sleep(POLL.toMillis());
      }
      if (fault.timesFired() > 0) {
        Thread.sleep(hold.toMillis());
      }
    } finally {
      fault.cancel();
      fault.release();
    }
    fault.releaseAndAwait();
    return fault.requests().stream().findFirst().map(request -> action + ": " + request.path());
  }
}
