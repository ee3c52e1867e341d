package io.junction.worker;

import static java.util.Objects.requireNonNull;

import io.junction.contract.Waiting;
import io.junction.protocol.Claim;
import io.junction.protocol.WorkflowIds;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.activity.ActivityInfo;
import io.temporal.common.interceptors.ActivityInboundCallsInterceptor;
import io.temporal.common.interceptors.ActivityInboundCallsInterceptorBase;
import io.temporal.common.interceptors.WorkerInterceptorBase;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Times every step, local or not, and counts the claims that had to wait for a turn. */
final class StepObserver extends WorkerInterceptorBase {
  private static final Duration[] BUCKETS =
      LongStream.of(5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 10_000, 60_000, 600_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final MeterRegistry metrics;
  private final Counter turnWaits;

  StepObserver(MeterRegistry metrics) {
    this.metrics = metrics;
    turnWaits =
        Counter.builder("junction.turn.waits")
            .description("Claims that had to wait for their table's turn")
            .register(metrics);
    // A series that appears only with its first event has no rate at that event.
    List.of("admit", "open", "claim", "execute", "confirm", "close").forEach(this::timer);
  }

  @Override
  public ActivityInboundCallsInterceptor interceptActivity(ActivityInboundCallsInterceptor next) {
    return new ActivityInboundCallsInterceptorBase(next) {
      private @Nullable ActivityInfo info;

      @Override
      public void init(ActivityExecutionContext context) {
        info = context.getInfo();
        super.init(context);
      }

      @Override
      public ActivityOutput execute(ActivityInput input) {
        ActivityInfo step = requireNonNull(info);
        Timer.Sample start = Timer.start(metrics);
        WorkflowIds.operationOf(step.getWorkflowId())
            .ifPresent(id -> MDC.put(Logging.OPERATION_ID, id));
        try {
          ActivityOutput output = super.execute(input);
          if (output.getResult() instanceof Claim claim
              && claim.waiting() != null
              && claim.waiting().reason() == Waiting.Reason.TURN) {
            turnWaits.increment();
          }
          return output;
        } finally {
          MDC.remove(Logging.OPERATION_ID);
          start.stop(timer(step.getActivityType().toLowerCase(Locale.ROOT)));
        }
      }
    };
  }

  private Timer timer(String step) {
    return Timer.builder("junction.step")
        .description("How long each run of a step took")
        .tag("step", step)
        .serviceLevelObjectives(BUCKETS)
        .register(metrics);
  }
}
