package io.junction.chaos;

import io.junction.local.faults.Action;
import io.junction.local.faults.Fault;
import io.junction.local.faults.Faults;
import io.junction.local.faults.Match;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Faults in the Iceberg REST traffic. Each waits at a proxy for the next request that it fits. */
final class CatalogStrikes {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration SHORTEST_HOLD = Duration.ofMillis(300);
  private static final Duration LONGEST_HOLD = Duration.ofSeconds(8);

  private final Faults faults;

  private CatalogStrikes(Faults faults) {
    this.faults = faults;
  }

  /**
   * Spark is never told a false 200, nor a false 4xx other than 429. It has to believe its catalog,
   * and after a false 409 it deletes live files itself.
   */
  static Map<FaultKind, Strike> afterSpark(Faults faults) {
    CatalogStrikes at = new CatalogStrikes(faults);
    return Map.of(
        FaultKind.SPARK_COMMIT_DROPPED,
        at.commit(Action.dropRequest()),
        FaultKind.SPARK_REPLY_DROPPED,
        at.commit(Action.dropReply()),
        FaultKind.SPARK_REPLY_DELAYED,
        at.held(Action.holdReply()),
        FaultKind.SPARK_FALSE_ERROR,
        at.commit(Action.falsify(500), Action.falsify(503), Action.falsify(429)),
        FaultKind.SPARK_COMMIT_HELD,
        at.held(Action.holdRequest(), Action.holdRequestAndAnswer(500)),
        FaultKind.SPARK_LOAD_FAILED,
        at.load(Action.dropReply(), Action.refuse(500), Action.refuse(503)));
  }

  /** The face believes nothing that the upstream says about a commit, so any lie goes. */
  static Map<FaultKind, Strike> beforeUpstream(Faults faults) {
    CatalogStrikes at = new CatalogStrikes(faults);
    return Map.of(
        FaultKind.UPSTREAM_COMMIT_DROPPED,
        at.commit(Action.dropRequest()),
        FaultKind.UPSTREAM_REPLY_DROPPED,
        at.commit(Action.dropReply()),
        FaultKind.UPSTREAM_REPLY_DELAYED,
        at.held(Action.holdReply()),
        FaultKind.UPSTREAM_FALSE_ERROR,
        at.commit(
            IntStream.of(400, 403, 429, 500, 503).mapToObj(Action::falsify).toArray(Action[]::new)),
        FaultKind.UPSTREAM_FALSE_CONFLICT,
        at.commit(Action.falsify(409)),
        FaultKind.UPSTREAM_FALSE_SUCCESS,
        at.commit(Action.pretendSuccess()),
        FaultKind.UPSTREAM_COMMIT_HELD,
        at.held(
            Action.holdRequest(),
            Action.holdRequestAndAnswer(500),
            Action.holdRequestAndAnswer(409)),
        FaultKind.UPSTREAM_LOAD_FAILED,
        at.load(Action.dropReply(), Action.refuse(404), Action.refuse(500), Action.refuse(503)));
  }

  private Strike commit(Action... choices) {
    return (random, wanted) ->
        inject(Match.commit(), Strike.oneOf(random, choices), Duration.ZERO, wanted);
  }

  private Strike load(Action... choices) {
    return (random, wanted) ->
        inject(Match.load(), Strike.oneOf(random, choices), Duration.ZERO, wanted);
  }

  private Strike held(Action... choices) {
    return (random, wanted) ->
        inject(
            Match.commit(),
            Strike.oneOf(random, choices),
            Strike.between(random, SHORTEST_HOLD, LONGEST_HOLD),
            wanted);
  }

  private Optional<String> inject(Match match, Action action, Duration hold, BooleanSupplier wanted)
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
