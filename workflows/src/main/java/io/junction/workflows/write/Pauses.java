package io.junction.workflows.write;

import io.junction.contract.Waiting;
import io.junction.protocol.WriteRequest;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.CompletablePromise;
import io.temporal.workflow.Promise;
import io.temporal.workflow.TimerOptions;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Waits between attempts on a timer, so that a waiting write holds no activity slot. */
final class Pauses {
  private static final int MAX_HISTORY_LENGTH = 500;

  private final Promise<String> temporalCancellation;
  private boolean cancelSignalled;
  private boolean cancellationTaken;
  private boolean commitSignalled;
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

  void commit() {
    commitSignalled = true;
  }

  /** True once for each time that the workflow was asked to commit. */
  boolean takeCommit() {
    boolean asked = commitSignalled;
    commitSignalled = false;
    return asked;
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
    waitFor(waiting, timeLeft, request, List.of());
  }

  /** The same, with more lines for operators. */
  void waitFor(Waiting waiting, Duration timeLeft, WriteRequest request, List<String> shown) {
    continueAsNewAfter(MAX_HISTORY_LENGTH, request);
    repeats = waiting.reason() == lastReason ? repeats + 1 : 0;
    lastReason = waiting.reason();
    Duration pause = backoff(waiting.reason());
    if (!timeLeft.isZero() && timeLeft.compareTo(pause) < 0) {
      pause = timeLeft;
    }
    TemporalUi.step("Waiting: " + waiting.detail(), shown);
    sleep(pause, "Waiting: " + waiting.reason().code());
  }

  /** Between a script's statements. One run shows some hundreds of them. */
  void continueAsNewIfLong(WriteRequest request) {
    continueAsNewAfter(8 * MAX_HISTORY_LENGTH, request);
  }

  /** The ledger holds all state, so a new run picks up where this one stands. */
  private void continueAsNewAfter(int events, WriteRequest request) {
    if (Workflow.getInfo().getHistoryLength() > events
        && !freshCancellation()
        && !commitSignalled
        && !temporalCancellation.isCompleted()) {
      Workflow.continueAsNew(request);
    }
  }

  private void sleep(Duration pause, String summary) {
    CompletablePromise<Void> elapsed = Workflow.newPromise();
    TimerOptions options = TimerOptions.newBuilder().setSummary(summary).build();
    CancellationScope timer =
        Workflow.newCancellationScope(
            () -> elapsed.completeFrom(Workflow.newTimer(pause, options)));
    timer.run();
    Workflow.await(() -> elapsed.isCompleted() || woken || commitSignalled || freshCancellation());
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
      case TURN, UNVERIFIABLE, UNRECOGNIZED -> doubling(5_000, 20_000);
      case WRITER -> doubling(15_000, 60_000);
      case ENGINE, CATALOG -> doubling(500, 4_000);
      case CAPACITY, RETRY -> doubling(100, 2_000);
    };
  }

  private Duration doubling(long firstMillis, long maxMillis) {
    return Duration.ofMillis(Math.min(maxMillis, firstMillis << Math.min(repeats, 10)));
  }
}
