package io.junction.activities.upkeep;

import io.junction.activities.StepFailures;
import io.junction.activities.bridge.SparkBridge;
import io.junction.activities.write.Runs;
import io.junction.catalog.Lake;
import io.junction.contract.Upkeep;
import io.junction.workflows.upkeep.UpkeepSteps;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The steps of ratify, reconcile, census, adopt and forget. */
public final class UpkeepActivities implements UpkeepSteps {
  private final Ratifier ratifier;
  private final Reconciler reconciler;
  private final Census census;
  private final Repairs repairs;
  private final ScheduledExecutorService pulse =
      Executors.newSingleThreadScheduledExecutor(
          work -> {
            Thread thread = new Thread(work, "upkeep-heartbeat");
            thread.setDaemon(true);
            return thread;
          });

  /** The breaker trips at {@code abortLimit} aborts in a cycle that rest on absence. */
  public UpkeepActivities(Lake lake, SparkBridge spark, Runs runs, int abortLimit) {
    ratifier = new Ratifier(lake, spark, runs, abortLimit);
    reconciler = new Reconciler(lake);
    census = new Census(lake);
    repairs = new Repairs(lake);
  }

  @Override
  public List<Upkeep.Ruling> survey() {
    return step(ratifier::survey);
  }

  @Override
  public Upkeep.RatifyReport ratify(List<Upkeep.Ruling> surveyed, boolean byOperator) {
    return step(heartbeat -> ratifier.apply(surveyed, byOperator, heartbeat));
  }

  @Override
  public boolean breakerWouldHold(List<Upkeep.Ruling> surveyed) {
    return step(heartbeat -> ratifier.breakerWouldHold(surveyed));
  }

  @Override
  public Upkeep.Ruling reconcile(UUID operationId, boolean apply) {
    return step(heartbeat -> reconciler.reconcile(operationId, apply));
  }

  @Override
  public Upkeep.CensusReport census() {
    return step(census::take);
  }

  @Override
  public Upkeep.RepairReport adopt(Upkeep.AdoptRequest request) {
    return step(heartbeat -> repairs.adopt(request, heartbeat));
  }

  @Override
  public Upkeep.RepairReport forget(Upkeep.ForgetRequest request) {
    return step(heartbeat -> repairs.forget(request, heartbeat));
  }

  /**
   * The pulse keeps the step alive through one slow call. The step's own heartbeats, between items,
   * are where it learns that Temporal has given up on it.
   */
  private <T> T step(Function<Runnable, T> work) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    Runnable heartbeat = () -> context.heartbeat(null);
    Future<?> beating = pulse.scheduleWithFixedDelay(heartbeat, 2, 2, TimeUnit.SECONDS);
    try {
      return StepFailures.translated(() -> work.apply(heartbeat));
    } finally {
      beating.cancel(false);
    }
  }
}
