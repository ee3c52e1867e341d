package io.junction.workflows.write;

import io.junction.contract.Waiting;
import io.junction.protocol.WriteRequest;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.CompletablePromise;
import io.temporal.workflow.Promise;
import io.temporal.workflow.TimerOptions;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Waits between attempts on a timer, so that a waiting write holds no activity slot. */
final class Pauses {
  private static final int MAX_HISTORY_LENGTH = 500;

  private final Promise<String> temporalCancellation;
  private boolean cancelSignalled;
  private boolean cancellationTaken;
  private boolean woken;
  private Waiting.@Nullable Reason lastReason;
  private int repeats;

  Pauses(Promise<String> temporalCancellation) {
    this.temporalCancellation = temporalCancellation;
  }

  void cancel() {
    cancelSignalled = true;
  }

  boolean cancelled() {
    return cancelSignalled || temporalCancellation.isCompleted();
  }

  void wake() {
    woken = true;
  }

  /** Called before the ledger is read, so that a wake that comes after the read is kept. */
  void forgetWakes() {
    woken = false;
  }

  /** True once, after the workflow was asked to cancel. */
  boolean takeCancellation() {
    boolean fresh = freshCancellation();
    cancellationTaken |= fresh;
    return fresh;
  }

  /** Waits for a wake, a cancellation, the deadline or the next poll, whichever is first. */
  void waitFor(Waiting waiting, Duration timeLeft, WriteRequest request) {
    if (Workflow.getInfo().getHistoryLength() > MAX_HISTORY_LENGTH
        && !freshCancellation()
        && !temporalCancellation.isCompleted()) {
      // The ledger holds all state, so a new run picks up where this one stands.
      Workflow.continueAsNew(request);
    }
    repeats = waiting.reason() == lastReason ? repeats + 1 : 0;
    lastReason = waiting.reason();
    Duration pause = backoff(waiting.reason());
    if (!timeLeft.isZero() && timeLeft.compareTo(pause) < 0) {
      pause = timeLeft;
    }
    TemporalUi.step("Waiting: " + waiting.detail());
    sleep(pause, "Waiting: " + waiting.reason().code());
  }

  private void sleep(Duration pause, String summary) {
    CompletablePromise<Void> elapsed = Workflow.newPromise();
    TimerOptions options = TimerOptions.newBuilder().setSummary(summary).build();
    CancellationScope timer =
        Workflow.newCancellationScope(
            () -> elapsed.completeFrom(Workflow.newTimer(pause, options)));
    timer.run();
    Workflow.await(() -> elapsed.isCompleted() || woken || freshCancellation());
    timer.cancel();
    // Reading the failure keeps the SDK from logging a cancelled timer as an error.
    var unused = elapsed.getFailure();
  }

  private boolean freshCancellation() {
    return cancelled() && !cancellationTaken;
  }

  private Duration backoff(Waiting.Reason reason) {
    // Whoever ends a turn or an unverifiable entry sends a wake; these timers are the fallback.
    return switch (reason) {
      case TURN, UNVERIFIABLE, WRITER, UNRECOGNIZED -> doubling(5_000, 20_000);
      case ENGINE, CATALOG -> doubling(500, 4_000);
      case CAPACITY, RETRY -> doubling(100, 2_000);
    };
  }

  private Duration doubling(long firstMillis, long maxMillis) {
    return Duration.ofMillis(Math.min(maxMillis, firstMillis << Math.min(repeats, 10)));
  }
}
