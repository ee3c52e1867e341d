package io.junction.service.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Lifecycle;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OperationState;
import io.junction.ledger.operation.Transition;
import io.junction.protocol.Action;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.protocol.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The verdict on a first attempt of which nothing landed. */
class VerdictsTest {
  private static final UUID ID = new UUID(0, 1);
  private static final Instant IN_TIME = Instant.EPOCH;
  private static final Instant OVERDUE = IN_TIME.plusSeconds(60);
  private static final int MAX_FAULTS = 10;

  private static final StatementError REFUSAL =
      StatementError.of(ErrorCode.TOO_MANY_ROWS, "The face's reason.");
  private static final StatementError SQL_ERROR =
      StatementError.of(ErrorCode.SQL_ERROR, "The engine's reason.");
  private static final Waiting NO_ENGINE = Waiting.of(Waiting.Reason.ENGINE, "Spark is down.");

  private static final EngineReport SUCCEEDED = new EngineReport.Succeeded(1);
  private static final EngineReport REJECTED = new EngineReport.Rejected(SQL_ERROR);
  private static final EngineReport INTERRUPTED = new EngineReport.Interrupted(NO_ENGINE);
  private static final EngineReport DEFERRED = new EngineReport.Deferred(NO_ENGINE);

  private static final Event CANCEL = new Event.CancelRequested();
  private static final Event PREVIEW = new Event.Stopped(1, null, AffectedRows.NONE);
  private static final Event REFUSE = new Event.Stopped(1, REFUSAL, null);
  private static final Event OVERTAKE = new Event.Stopped(1, Operation.OVERTAKEN, null);

  private static final Proof NOTHING_LANDED =
      fence("The operation is revoked, and none of its commits passed the fence.");
  private static final Verdict NO_COMMIT =
      new Verdict.NoOp(
          1,
          fence("The statement succeeded with no commit to land, and the operation is revoked."));
  private static final Verdict DRY_RUN =
      new Verdict.NoOp(
          1,
          fence("A dry run: its rows were counted, and its commit was stopped before the fence."));
  private static final String TIMED_OUT = "The write reached its timeout, and nothing landed.";

  /** In order of precedence. Each case also meets as many of the later conditions as it can. */
  static Stream<Arguments> rules() {
    Event close = new Event.Ended(1, SQL_ERROR, NOTHING_LANDED);
    return Stream.of(
        argumentSet(
            "a later attempt",
            op(OVERDUE, new Event.Claimed(), CANCEL, new Event.Ended(2, SQL_ERROR, NOTHING_LANDED)),
            SUCCEEDED,
            retry("A later attempt has been claimed.")),
        argumentSet(
            "closed already",
            op(OVERDUE, PREVIEW, CANCEL, close),
            SUCCEEDED,
            new Verdict.NoOp(1, NOTHING_LANDED)),
        argumentSet(
            "cancelled, though previewed",
            op(OVERDUE, PREVIEW, CANCEL),
            SUCCEEDED,
            aborted(Verdicts.cancelled())),
        argumentSet(
            "cancelled, though refused",
            op(OVERDUE, REFUSE, CANCEL),
            REJECTED,
            aborted(Verdicts.cancelled())),
        argumentSet(
            "previewed, whatever the engine made of that", op(OVERDUE, PREVIEW), REJECTED, DRY_RUN),
        argumentSet(
            "refused, though the engine succeeded",
            op(OVERDUE, REFUSE),
            SUCCEEDED,
            aborted(REFUSAL)),
        argumentSet(
            "refused, in the face's words", op(OVERDUE, REFUSE), REJECTED, aborted(REFUSAL)),
        argumentSet("succeeded", op(OVERDUE), SUCCEEDED, NO_COMMIT),
        argumentSet("rejected", op(OVERDUE), REJECTED, aborted(SQL_ERROR)),
        argumentSet(
            "overdue", op(OVERDUE, OVERTAKE), INTERRUPTED, aborted(ErrorCode.TIMEOUT, TIMED_OUT)),
        argumentSet(
            "overdue for want of the engine",
            op(OVERDUE, new Event.Delayed(NO_ENGINE)),
            INTERRUPTED,
            aborted(ErrorCode.ENGINE_UNAVAILABLE, TIMED_OUT + " It was waiting: Spark is down.")),
        argumentSet(
            "overdue for want of the turn",
            op(OVERDUE, new Event.Delayed(Waiting.of(Waiting.Reason.TURN, "It is taken."))),
            DEFERRED,
            aborted(ErrorCode.TIMEOUT, TIMED_OUT + " It was waiting: It is taken.")),
        argumentSet(
            "overtaken", op(IN_TIME, OVERTAKE), INTERRUPTED, retry(Operation.OVERTAKEN.message())),
        argumentSet(
            "too many faults",
            op(IN_TIME),
            INTERRUPTED,
            aborted(ErrorCode.ENGINE_UNAVAILABLE, "Nothing landed in 1 attempts. Spark is down.")));
  }

  @ParameterizedTest
  @MethodSource("rules")
  void theFirstRuleThatAppliesDecides(Operation op, EngineReport report, Verdict verdict) {
    assertThat(Verdicts.withoutLanding(op, 1, report, MAX_FAULTS)).isEqualTo(verdict);
  }

  @Test
  void otherwiseTheWriteIsTriedAgain() {
    assertThat(Verdicts.withoutLanding(op(IN_TIME), 1, INTERRUPTED, MAX_FAULTS - 1))
        .isEqualTo(new Verdict.Unsettled(NO_ENGINE));
    assertThat(Verdicts.withoutLanding(op(IN_TIME), 1, DEFERRED, 0))
        .isEqualTo(retry("The attempt did not start."));
  }

  @Test
  void onlyAnInterruptionThatIsNoPlainRetryIsAFault() {
    assertThat(
            List.of(
                SUCCEEDED,
                REJECTED,
                INTERRUPTED,
                DEFERRED,
                Verdicts.overtaken(),
                Verdicts.revoked(),
                unexpected(1)))
        .filteredOn(Verdicts::isFault)
        .containsExactly(INTERRUPTED);
  }

  @Test
  void theThirdUnexpectedExceptionEndsTheWrite() {
    assertThat(unexpected(2)).isInstanceOf(EngineReport.Interrupted.class);
    assertThat(unexpected(3))
        .isInstanceOfSatisfying(
            EngineReport.Rejected.class,
            rejected -> {
              assertThat(rejected.error().code()).isEqualTo(ErrorCode.INTERNAL);
              assertThat(rejected.error().message()).contains(ID.toString());
            });
  }

  private static EngineReport unexpected(int times) {
    return Verdicts.unexpected(new Claim(ID, 1, true, null, Duration.ZERO), times);
  }

  /** A write whose first attempt started, met these events in time, and was revoked. */
  private static Operation op(Instant readAt, Event... events) {
    Driver driver = new Driver.Workflow("w");
    OperationState state = Lifecycle.opened(driver, OVERDUE);
    List<Event> history = new ArrayList<>(List.of(new Event.Claimed(), new Event.Started(1)));
    history.addAll(List.of(events));
    history.add(new Event.Revoked(1));
    for (Event event : history) {
      state =
          Lifecycle.apply(read(driver, state, IN_TIME), event).map(Transition::state).orElse(state);
    }
    return read(driver, state, readAt);
  }

  private static Operation read(Driver driver, OperationState state, Instant at) {
    return new Operation(
        ID,
        ID,
        "ana",
        driver,
        "UPDATE",
        Action.WRITE_DATA,
        "t",
        ID,
        List.of(ID),
        IN_TIME,
        false,
        true,
        false,
        null,
        0,
        null,
        state,
        at);
  }

  private static Proof fence(String detail) {
    return new Proof(Proof.Kind.FENCE, detail);
  }

  private static Verdict retry(String why) {
    return new Verdict.Unsettled(Waiting.of(Waiting.Reason.RETRY, why));
  }

  private static Verdict aborted(ErrorCode code, String message) {
    return aborted(StatementError.of(code, message));
  }

  private static Verdict aborted(StatementError error) {
    return new Verdict.Aborted(1, error, NOTHING_LANDED);
  }
}
