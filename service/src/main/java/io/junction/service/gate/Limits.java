package io.junction.service.gate;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.ratelimiter.RateLimiterRegistry;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.operation.Openings;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.UUID;

/** What one workspace may take of a worker, so that one tenant cannot starve another. */
@Singleton
public final class Limits {
  /**
   * The limits of each workspace.
   *
   * @param rate new statements a second, on each worker
   * @param queue open writes, in all
   * @param writes attempts at once, on each worker
   * @param queries queries at once, on each worker
   */
  public record PerWorkspace(int rate, int queue, int writes, int queries) {}

  private final PerWorkspace limits;
  private final Openings openings;
  private final RateLimiterRegistry rates;
  private final BulkheadRegistry writes;
  private final BulkheadRegistry queries;

  @Inject
  public Limits(PerWorkspace limits, Openings openings) {
    this.limits = limits;
    this.openings = openings;
    rates =
        RateLimiterRegistry.of(
            RateLimiterConfig.custom()
                .limitForPeriod(limits.rate())
                .limitRefreshPeriod(Duration.ofSeconds(1))
                .timeoutDuration(Duration.ZERO)
                .build());
    // A write is answered a moment before its attempt frees its slot, which its caller's next may
    // need.
    writes = bulkheads(limits.writes(), Duration.ofMillis(250));
    queries = bulkheads(limits.queries(), Duration.ZERO);
  }

  public Bulkhead writes(UUID workspaceId) {
    return writes.bulkhead(workspaceId.toString());
  }

  public Bulkhead queries(UUID workspaceId) {
    return queries.bulkhead(workspaceId.toString());
  }

  public void checkRate(Workspace workspace) {
    if (!rates.rateLimiter(workspace.id().toString()).acquirePermission()) {
      throw busy("sends more than " + limits.rate() + " statements a second");
    }
  }

  public void checkQueue(Workspace workspace) {
    if (openings.countOpen(workspace.id()) >= limits.queue()) {
      throw busy("has " + limits.queue() + " writes open");
    }
  }

  public static JunctionException busy(String why) {
    return new JunctionException(
        ErrorCode.BUSY, "The workspace " + why + ". Wait a moment, then send the request again.");
  }

  private static BulkheadRegistry bulkheads(int calls, Duration timeout) {
    return BulkheadRegistry.of(
        BulkheadConfig.custom().maxConcurrentCalls(calls).maxWaitDuration(timeout).build());
  }
}
