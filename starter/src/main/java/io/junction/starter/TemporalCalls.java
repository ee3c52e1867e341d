package io.junction.starter;

import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.grpc.Context;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import io.temporal.client.WorkflowServiceException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Bounds a call to Temporal, whose client would by itself retry for a minute. */
public final class TemporalCalls {
  private static final Duration LIMIT = Duration.ofSeconds(5);
  private static final ScheduledExecutorService TIMER =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("junction-deadlines").setDaemon(true).build());

  private TemporalCalls() {}

  /** Runs the call, and throws {@code UNAVAILABLE} if Temporal has not served it in time. */
  public static <T> T withDeadline(Supplier<T> call) {
    try (Context.CancellableContext deadline =
        Context.current().withDeadlineAfter(LIMIT.toMillis(), TimeUnit.MILLISECONDS, TIMER)) {
      Context outer = deadline.attach();
      try {
        return call.get();
      } finally {
        deadline.detach(outer);
      }
    } catch (WorkflowServiceException | CancellationException e) {
      throw unavailable(e);
    }
  }

  static JunctionException unavailable(RuntimeException failure) {
    Throwable cause = requireNonNullElse(failure.getCause(), failure);
    String reason = Text.shorten(Text.oneLine(String.valueOf(cause.getMessage())), 200);
    return new JunctionException(
        ErrorCode.UNAVAILABLE, "Temporal did not serve the call (" + reason + ").", failure);
  }
}
