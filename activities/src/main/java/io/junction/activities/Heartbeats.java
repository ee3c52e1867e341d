package io.junction.activities;

import io.junction.service.StepCancelled;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.client.ActivityCompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Runs an upkeep step. A timer keeps it alive through one slow call. The step's own heartbeats,
 * between items, are where it learns that Temporal has given up on it.
 */
final class Heartbeats {
  private static final ScheduledExecutorService BEATS =
      Executors.newSingleThreadScheduledExecutor(
          BasicThreadFactory.builder().namingPattern("upkeep-heartbeat").daemon(true).build());

  private Heartbeats() {}

  /** The current activity's heartbeat. */
  static Runnable of(@Nullable String detail) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    return () -> {
      try {
        context.heartbeat(detail);
      } catch (ActivityCompletionException e) {
        throw new StepCancelled(e);
      }
    };
  }

  static <T> T step(Function<Runnable, T> work) {
    Runnable heartbeat = of(null);
    Future<?> beating = BEATS.scheduleWithFixedDelay(heartbeat, 2, 2, TimeUnit.SECONDS);
    try {
      return StepFailures.translated(() -> work.apply(heartbeat));
    } finally {
      beating.cancel(false);
    }
  }
}
