package io.junction.ledger.operation;

import static io.junction.ledger.operation.Transition.Effect.COMPENSATE;
import static io.junction.ledger.operation.Transition.Effect.DROP_INTENTS;
import static io.junction.ledger.operation.Transition.Effect.DROP_REQUESTS;
import static io.junction.ledger.operation.Transition.Effect.FREE_KEY;
import static io.junction.ledger.operation.Transition.Effect.PASS_TURNS;
import static io.junction.ledger.operation.Transition.Effect.PUBLISH;
import static io.junction.ledger.operation.Transition.Effect.WAKE_WORKFLOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Step;
import io.junction.contract.Waiting;
import io.junction.ledger.operation.OperationState.Attempt;
import io.junction.ledger.operation.OperationState.AttemptCounts;
import io.junction.ledger.operation.OperationState.Closed;
import io.junction.ledger.operation.OperationState.Committing;
import io.junction.ledger.operation.OperationState.Open;
import io.junction.ledger.operation.OperationState.Stage;
import io.junction.ledger.operation.Transition.Effect;
import io.junction.protocol.Action;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The rules one by one, and then what holds for any event in any state. */
class LifecycleTest {
  private static final UUID ID = new UUID(0, 1);
  private static final Instant START = Instant.EPOCH;
  private static final Instant DEADLINE = START.plusSeconds(60);

  private static final Proof PROOF = new Proof(Proof.Kind.FENCE, "A test.");
  private static final StatementError FAILURE = StatementError.of(ErrorCode.SQL_ERROR, "A test.");
  private static final Waiting WAITING = Waiting.of(Waiting.Reason.ENGINE, "A test.");
  private static final AffectedRows ROWS = new AffectedRows(1, 2, 3);
  private static final Intent INTENT = new Intent(ID, 7L, List.of(), ROWS);

  // Each is about the first attempt, or the first change set.
  private static final Event CLAIM = new Event.Claimed();
  private static final Event BIND = new Event.Started(1);
  private static final Event REVOKE = new Event.Revoked(1);
  private static final Event REFUSE = new Event.Stopped(1, FAILURE, ROWS);
  private static final Event PREVIEW = new Event.Stopped(1, null, ROWS);
  private static final Event OVERTAKE = new Event.Overtaken();
  private static final Event DELAY = new Event.Delayed(WAITING);
  private static final Event CANCEL = new Event.CancelRequested();
  private static final Event RENEW = new Event.Renewed();
  private static final Event STORE = new Event.IntentStored(1, List.of(INTENT));
  private static final Event UPSTREAM_REFUSES = new Event.UpstreamReplied(1, FAILURE);
  private static final Event DISMISS = new Event.SenderDismissed(1);
  private static final Event LAND = new Event.Landed(1, PROOF);
  private static final Event LOSE = new Event.Lost(1, false);
  private static final Event GIVE_UP = new Event.Lost(1, true);
  private static final Event CHANGE_INDEX = new Event.IndexChanged(1, PROOF);
  private static final Event ELSEWHERE = new Event.CommittedElsewhere(9, PROOF);
  private static final Event SUCCEED = new Event.Ended(1, null, PROOF);
  private static final Event FAIL = new Event.Ended(1, FAILURE, PROOF);
  private static final Event CLEAN_UP = new Event.Compensated();

  private static final List<Event> EVENTS =
      List.of(
          CLAIM,
          BIND,
          REVOKE,
          REFUSE,
          PREVIEW,
          new Event.Faulted(1, false),
          new Event.Faulted(1, true),
          OVERTAKE,
          DELAY,
          CANCEL,
          RENEW,
          new Event.CommitRequested(),
          new Event.Staged(1, ROWS),
          new Event.Restarted(1),
          STORE,
          UPSTREAM_REFUSES,
          DISMISS,
          LAND,
          LOSE,
          GIVE_UP,
          CHANGE_INDEX,
          ELSEWHERE,
          SUCCEED,
          FAIL,
          CLEAN_UP);

  private static final Entry NEW = Entry.of(new Driver.Workflow("w"));
  private static final Entry RUNNING = NEW.after(CLAIM, BIND);
  private static final Entry RETRYING = RUNNING.after(REVOKE, CLAIM, new Event.Started(2));
  private static final Entry COMMITTING = RUNNING.after(STORE);
  private static final Entry LEASE =
      Entry.of(new Driver.Lease(Duration.ofSeconds(60), 0, true, false));
  private static final Entry ENGINE = Entry.of(new Driver.Engine());
  private static final Entry SYSTEM = Entry.of(new Driver.System());

  @Test
  void aWorkflowClaimsItsAttemptsAndAnyOtherDriverStartsWithOne() {
    assertThat(NEW.state().attempt()).isEqualTo(new Attempt(0, Stage.REVOKED));
    assertThat(List.of(LEASE, ENGINE, SYSTEM)).allMatch(entry -> entry.op().mayCommit(1));
    assertThat(List.of(NEW, LEASE, ENGINE, SYSTEM))
        .map(entry -> entry.state().step())
        .containsExactly(Step.OPEN, Step.CLAIM, Step.EXECUTE, Step.EXECUTE);
    assertThat(LEASE.state().waiting().reason()).isEqualTo(Waiting.Reason.WRITER);
  }

  @Test
  void anAttemptIsClaimedBoundAndRevoked() {
    List<OperationState> states =
        Stream.of(NEW.after(CLAIM), RUNNING, RUNNING.after(REVOKE), RETRYING)
            .map(Entry::state)
            .toList();

    assertThat(states)
        .extracting(
            OperationState::attempt, OperationState::step, state -> state.counts().started())
        .containsExactly(
            tuple(new Attempt(1, Stage.CLAIMED), Step.CLAIM, 0),
            tuple(new Attempt(1, Stage.BOUND), Step.EXECUTE, 1),
            tuple(new Attempt(1, Stage.REVOKED), Step.CONFIRM, 1),
            tuple(new Attempt(2, Stage.BOUND), Step.EXECUTE, 2));
  }

  @Test
  void aStoppedAttemptKeepsItsReasonUntilTheNextIsClaimed() {
    assertThat(RUNNING.after(REFUSE, REVOKE).state().attempt())
        .isEqualTo(new Attempt(1, Stage.REVOKED, FAILURE, false, ROWS));
    assertThat(RUNNING.after(PREVIEW).state().attempt())
        .isEqualTo(new Attempt(1, Stage.REVOKED, null, true, ROWS));
    assertThat(RUNNING.after(REFUSE, CLAIM).state().attempt())
        .isEqualTo(new Attempt(2, Stage.CLAIMED));
  }

  @Test
  void aRetryShowsWhyItWaitedUntilItStartsOrTheEntryCloses() {
    Entry retry = RUNNING.after(REVOKE, DELAY, CLAIM);

    assertThat(NEW.after(DELAY, CLAIM).state().waiting()).isNull();
    assertThat(retry.state().waiting()).isEqualTo(WAITING);
    assertThat(retry.after(new Event.Started(2)).state().waiting()).isNull();
    assertThat(COMMITTING.after(DELAY, LAND).state().waiting()).isNull();
  }

  @Test
  void faultsAndUnexpectedExceptionsAreCountedApart() {
    Entry entry =
        RETRYING.after(
            new Event.Faulted(1, false), new Event.Faulted(2, false), new Event.Faulted(2, true));

    assertThat(entry.state().counts()).isEqualTo(new AttemptCounts(2, List.of(1, 2), List.of(2)));
  }

  @Test
  void anOvertakenWriteReservesItsTarget() {
    assertThat(RUNNING.after(OVERTAKE, CLAIM).state().reservesTarget()).isTrue();
  }

  @Test
  void aRenewalCountsFromNow() {
    assertThat(LEASE.at(START.plusSeconds(45)).after(RENEW).state().deadline())
        .isEqualTo(START.plusSeconds(105));
  }

  @Test
  void aCancelledCommitMayLandYet() {
    Entry cancelled = COMMITTING.after(CANCEL);

    assertThat(cancelled.state().cancelRequested()).isTrue();
    assertThat(cancelled.op().live(1)).isFalse();
    assertThat(cancelled.after(LAND).op().outcome()).isEqualTo(Outcome.COMMITTED);
  }

  @Test
  void onlyAnotherEngineHasASenderWhoWaitsForTenSecondsOrUntilItIsDismissed() {
    Committing waitedFor = new Committing(List.of(INTENT), START.plusSeconds(10));
    Committing alone = new Committing(List.of(INTENT), null);

    assertThat(ENGINE.after(STORE).state().phase()).isEqualTo(waitedFor);
    assertThat(LEASE.after(STORE).state().phase()).isEqualTo(waitedFor);
    assertThat(ENGINE.after(STORE, DISMISS).state().phase()).isEqualTo(alone);
    assertThat(SYSTEM.after(STORE).state().phase()).isEqualTo(alone);
    assertThat(COMMITTING.state().phase()).isEqualTo(alone);
  }

  @Test
  void aLostIntentIsDroppedAndTheNextHasANewSerial() {
    Entry lost = COMMITTING.after(LOSE);

    assertThat(lost.state().phase()).isEqualTo(new Open());
    assertThat(lost.effects()).containsExactly(DROP_INTENTS);
    assertThat(lost.after(STORE).state().intentSerial()).isEqualTo(2);
  }

  @Test
  void theUpstreamsRefusalEndsTheAttemptOnlyIfItStandsAndTheIntentWasGivenUp() {
    Entry refused = COMMITTING.after(UPSTREAM_REFUSES);

    assertThat(refused.after(GIVE_UP).state().attempt())
        .isEqualTo(new Attempt(1, Stage.REVOKED, FAILURE, false, null));
    assertThat(
            List.of(
                refused.after(LOSE),
                refused.after(new Event.UpstreamReplied(1, null), GIVE_UP),
                COMMITTING.after(GIVE_UP)))
        .allMatch(entry -> entry.op().mayCommit(1) && entry.op().mayRun());
  }

  static Stream<Arguments> closings() {
    Closed landed = new Closed(Outcome.COMMITTED, PROOF, List.of(INTENT), 7L, ROWS, null);
    Closed failed = aborted(FAILURE, null);
    StatementError cancelled = StatementError.of(ErrorCode.CANCELLED, "A test.");
    StatementError capped = StatementError.of(ErrorCode.TOO_MANY_ROWS, "A test.");
    List<Intent> two = List.of(INTENT, new Intent(new UUID(0, 2), 8L, List.of(), ROWS));
    Proof admin = new Proof(Proof.Kind.OPERATOR, "A test.");
    return Stream.of(
        argumentSet("a commit landed", COMMITTING, LAND, landed, Set.of(DROP_REQUESTS, PASS_TURNS)),
        argumentSet(
            "another engine's landed", ENGINE.after(STORE), LAND, landed, Set.of(DROP_REQUESTS)),
        argumentSet(
            "a create landed",
            COMMITTING.staged(1),
            LAND,
            landed,
            Set.of(DROP_REQUESTS, PUBLISH, PASS_TURNS)),
        argumentSet(
            "two tables landed",
            RUNNING.after(new Event.IntentStored(1, two)),
            LAND,
            new Closed(Outcome.COMMITTED, PROOF, two, null, new AffectedRows(2, 4, 6), null),
            Set.of(Effect.LIST_TABLES, DROP_REQUESTS, PASS_TURNS)),
        argumentSet(
            "the index changed",
            RUNNING,
            CHANGE_INDEX,
            new Closed(Outcome.COMMITTED, PROOF, List.of(), null, null, null),
            Set.of(PASS_TURNS)),
        argumentSet(
            "a lease's write landed past the face",
            LEASE,
            ELSEWHERE,
            new Closed(Outcome.COMMITTED, PROOF, List.of(), 9L, null, null),
            Set.of()),
        argumentSet(
            "nothing to commit", RUNNING, SUCCEED, noOp(AffectedRows.NONE), Set.of(PASS_TURNS)),
        argumentSet(
            "a dry run shows its rows",
            RUNNING.after(PREVIEW),
            SUCCEED,
            noOp(ROWS),
            Set.of(PASS_TURNS)),
        argumentSet(
            "a failure frees the key",
            RUNNING.after(REFUSE),
            FAIL,
            failed,
            Set.of(FREE_KEY, PASS_TURNS)),
        argumentSet(
            "a cancelled write keeps it",
            RUNNING.after(CANCEL),
            new Event.Ended(1, cancelled, PROOF),
            aborted(cancelled, null),
            Set.of(PASS_TURNS)),
        argumentSet(
            "a write over the cap shows its rows",
            RUNNING.after(REFUSE),
            new Event.Ended(1, capped, PROOF),
            aborted(capped, ROWS),
            Set.of(FREE_KEY, PASS_TURNS)),
        argumentSet(
            "a create failed",
            RUNNING.staged(1),
            FAIL,
            failed,
            Set.of(FREE_KEY, COMPENSATE, PASS_TURNS)),
        argumentSet(
            "an admin answered for the workflow",
            RUNNING,
            new Event.Ended(1, FAILURE, admin),
            new Closed(Outcome.ABORTED, admin, List.of(), null, null, FAILURE),
            Set.of(FREE_KEY, PASS_TURNS, WAKE_WORKFLOW)));
  }

  @ParameterizedTest
  @MethodSource("closings")
  void closes(Entry entry, Event event, Closed outcome, Set<Effect> effects) {
    Entry closed = entry.after(event);

    assertThat(closed.state().phase()).isEqualTo(outcome);
    assertThat(closed.effects()).isEqualTo(effects);
    assertThat(closed.state().attempt().stage()).isEqualTo(Stage.REVOKED);
  }

  @Test
  void stagedLocationsThatNoTableKeepsAreLeftToCompensate() {
    assertThat(RUNNING.after(FAIL).state().step()).isEqualTo(Step.CLOSE);
    assertThat(COMMITTING.staged(1).after(LAND).state().step()).isEqualTo(Step.CLOSE);
    assertThat(COMMITTING.staged(2).after(LAND).state().step()).isEqualTo(Step.COMPENSATE);
    assertThat(RUNNING.staged(1).after(FAIL).state().step()).isEqualTo(Step.COMPENSATE);
    assertThat(RUNNING.staged(1).after(FAIL, CLEAN_UP).state().step()).isEqualTo(Step.CLOSE);
  }

  static Stream<Arguments> ignoredEvents() {
    return Stream.of(
        argumentSet(
            "an earlier attempt's",
            RETRYING,
            List.of(BIND, REVOKE, REFUSE, PREVIEW, STORE, CHANGE_INDEX, SUCCEED, FAIL)),
        argumentSet("an earlier attempt's start", RUNNING.after(CLAIM), List.of(BIND)),
        argumentSet(
            "an earlier intent's",
            ENGINE.after(STORE, LOSE, STORE),
            List.of(UPSTREAM_REFUSES, DISMISS, LAND, LOSE, GIVE_UP)),
        argumentSet(
            "a lost intent's", COMMITTING.after(LOSE), List.of(UPSTREAM_REFUSES, LAND, GIVE_UP)),
        argumentSet(
            "before the attempt is bound", NEW.after(CLAIM), List.of(REFUSE, STORE, CHANGE_INDEX)),
        argumentSet(
            "after it is revoked",
            RUNNING.after(REVOKE),
            List.of(BIND, REFUSE, PREVIEW, STORE, CHANGE_INDEX)),
        argumentSet(
            "after a cancellation",
            NEW.after(CLAIM, CANCEL),
            List.of(CLAIM, BIND, STORE, CHANGE_INDEX)),
        argumentSet("at the deadline", RUNNING.at(DEADLINE), List.of(CLAIM, STORE, CHANGE_INDEX)),
        argumentSet(
            "after the upstream's refusal",
            COMMITTING.after(UPSTREAM_REFUSES, GIVE_UP),
            List.of(CLAIM, STORE)),
        argumentSet(
            "while a commit may land",
            COMMITTING,
            List.of(CLAIM, STORE, CHANGE_INDEX, SUCCEED, FAIL)),
        argumentSet("a dry run's change", RUNNING.asDryRun(), List.of(STORE, CHANGE_INDEX)),
        argumentSet("an append's reservation", RUNNING.asAppend(), List.of(OVERTAKE)),
        argumentSet(
            "what only a lease may do", ENGINE.at(START.plusSeconds(1)), List.of(RENEW, ELSEWHERE)),
        argumentSet("an expired lease's", LEASE.at(DEADLINE), List.of(RENEW, STORE)),
        argumentSet(
            "a revoked lease's",
            LEASE.after(REVOKE).at(START.plusSeconds(1)),
            List.of(RENEW, STORE)),
        argumentSet("compensation while the entry is open", RUNNING.staged(1), List.of(CLEAN_UP)));
  }

  @ParameterizedTest
  @MethodSource("ignoredEvents")
  void ignores(Entry entry, List<Event> events) {
    assertThat(events).filteredOn(event -> entry.next(event).isPresent()).isEmpty();
  }

  @Test
  void everyKindOfEventIsTried() {
    assertThat(Event.class.getPermittedSubclasses())
        .allMatch(kind -> EVENTS.stream().anyMatch(kind::isInstance));
  }

  @Test
  void noEventChangesAnythingASecondTime() {
    forEachTransition((before, event, after) -> assertThat(after.next(event)).isEmpty());
  }

  @Test
  void aClosedOutcomeNeverChanges() {
    forEachTransition(
        (before, event, after) -> {
          if (!before.op().open()) {
            assertThat(event).isEqualTo(CLEAN_UP);
            assertThat(after.state().phase()).isEqualTo(before.state().phase());
            assertThat(after.effects()).isEmpty();
          }
        });
  }

  @Test
  void onlyEvidenceEndsACommit() {
    forEachTransition(
        (before, event, after) -> {
          if (before.op().committing() && !after.op().committing()) {
            assertThat(event).isIn(LAND, LOSE, GIVE_UP);
          }
        });
  }

  private interface TransitionCheck {
    void check(Entry before, Event event, Entry after);
  }

  /** Every transition within five events of an entry's opening. */
  private static void forEachTransition(TransitionCheck check) {
    Set<Entry> entries = Set.of(NEW, NEW.staged(1), LEASE.at(START.plusSeconds(1)), ENGINE);
    for (int depth = 0; depth < 5; depth++) {
      Set<Entry> reached = new HashSet<>();
      for (Entry before : entries) {
        for (Event event : EVENTS) {
          before
              .next(event)
              .ifPresent(
                  after -> {
                    check.check(before, event, after);
                    reached.add(after);
                  });
        }
      }
      entries = reached;
    }
  }

  private static Closed noOp(AffectedRows rows) {
    return new Closed(Outcome.NO_OP, PROOF, List.of(), null, rows, null);
  }

  private static Closed aborted(StatementError error, AffectedRows rows) {
    return new Closed(Outcome.ABORTED, PROOF, List.of(), null, rows, error);
  }

  /** What the lifecycle reads of an operation, with the effects of its last transition. */
  private record Entry(
      Driver driver,
      boolean append,
      boolean dryRun,
      int locations,
      Instant now,
      OperationState state,
      Set<Effect> effects) {
    static Entry of(Driver driver) {
      return new Entry(
          driver, false, false, 0, START, Lifecycle.opened(driver, DEADLINE), Set.of());
    }

    Entry asAppend() {
      return new Entry(driver, true, dryRun, locations, now, state, effects);
    }

    Entry asDryRun() {
      return new Entry(driver, append, true, locations, now, state, effects);
    }

    Entry staged(int count) {
      return new Entry(driver, append, dryRun, count, now, state, effects);
    }

    Entry at(Instant time) {
      return new Entry(driver, append, dryRun, locations, time, state, effects);
    }

    Optional<Entry> next(Event event) {
      return Lifecycle.apply(op(), event)
          .map(
              taken ->
                  new Entry(
                      driver, append, dryRun, locations, now, taken.state(), taken.effects()));
    }

    /** Fails unless each event changes something. */
    Entry after(Event... events) {
      Entry entry = this;
      for (Event event : events) {
        entry = entry.next(event).orElseThrow(() -> new AssertionError("No rule took " + event));
      }
      return entry;
    }

    Operation op() {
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
          START,
          append,
          !append,
          dryRun,
          null,
          locations,
          null,
          state,
          now);
    }
  }
}
