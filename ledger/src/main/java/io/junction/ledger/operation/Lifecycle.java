package io.junction.ledger.operation;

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
import io.junction.ledger.operation.OperationState.Phase;
import io.junction.ledger.operation.OperationState.Stage;
import io.junction.ledger.operation.Transition.Effect;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every change of an operation's state. It is pure: {@link Ledger} holds the row's lock and stores
 * the result. An event that no rule takes changes nothing.
 */
public final class Lifecycle {
  /** How long the request that brought another engine's commit may go on sending it. */
  private static final Duration SENDER_TIME = Duration.ofSeconds(10);

  private final Operation op;
  private final Set<Effect> effects = EnumSet.noneOf(Effect.class);

  // The next state, which starts as a copy of the operation's.
  private Phase phase;
  private Attempt attempt;
  private int intentSerial;
  private @Nullable StatementError upstreamRefusal;
  private Instant deadline;
  private boolean cancelRequested;
  private boolean takesStatements;
  private boolean reservesTarget;
  private AttemptCounts counts;
  private Step step;
  private @Nullable Waiting waiting;

  private Lifecycle(Operation op) {
    OperationState state = op.state();
    this.op = op;
    phase = state.phase();
    attempt = state.attempt();
    intentSerial = state.intentSerial();
    upstreamRefusal = state.upstreamRefusal();
    deadline = state.deadline();
    cancelRequested = state.cancelRequested();
    takesStatements = state.takesStatements();
    reservesTarget = state.reservesTarget();
    counts = state.counts();
    step = state.step();
    waiting = state.waiting();
  }

  /** The state of a new entry. A workflow claims its attempts, and any other driver has one. */
  public static OperationState opened(Driver driver, Instant deadline) {
    return opened(driver, deadline, false);
  }

  /** The same, for an entry that may be an open transaction. */
  public static OperationState opened(Driver driver, Instant deadline, boolean takesStatements) {
    boolean workflow = driver instanceof Driver.Workflow;
    boolean lease = driver instanceof Driver.Lease;
    Attempt attempt =
        workflow ? new Attempt(0, Stage.REVOKED) : new Attempt(Attempt.FIRST, Stage.BOUND);
    return new OperationState(
        new Open(),
        attempt,
        0,
        null,
        deadline,
        false,
        takesStatements,
        false,
        new AttemptCounts(attempt.number(), List.of(), List.of()),
        workflow ? Step.OPEN : lease ? Step.CLAIM : Step.EXECUTE,
        lease
            ? Waiting.of(
                Waiting.Reason.WRITER, "Its writer has claimed the table and not committed yet.")
            : null);
  }

  /** Empty if the event changes nothing. */
  public static Optional<Transition> apply(Operation op, Event event) {
    Lifecycle next = new Lifecycle(op);
    if (next.phase instanceof Closed) {
      next.whenClosed(event);
    } else if (!op.staged()) {
      next.untilClosed(event);
      if (next.phase instanceof Committing committing) {
        next.whenCommitting(committing, event);
      } else {
        next.whenOpen(event);
      }
    }
    OperationState state = next.state();
    return state.equals(op.state())
        ? Optional.empty()
        : Optional.of(new Transition(event, state, next.effects));
  }

  /** These end an attempt or take a note. None closes the entry, since a commit may land yet. */
  private void untilClosed(Event event) {
    if (event instanceof Event.Revoked e && e.attempt() == attempt.number()) {
      attempt = attempt.revoked();
      step = Step.CONFIRM;
    } else if (event instanceof Event.Stopped e && attemptIs(e.attempt(), Stage.BOUND)) {
      attempt = new Attempt(e.attempt(), Stage.REVOKED, e.refusal(), e.refusal() == null, e.rows());
    } else if (event instanceof Event.CancelRequested) {
      attempt = attempt.revoked();
      cancelRequested = true;
    } else if (event instanceof Event.Faulted e) {
      counts =
          e.unexpected()
              ? new AttemptCounts(
                  counts.started(), counts.faulty(), with(counts.unexpected(), e.attempt()))
              : new AttemptCounts(
                  counts.started(), with(counts.faulty(), e.attempt()), counts.unexpected());
    } else if (event instanceof Event.Overtaken && !op.sharesTurn()) {
      reservesTarget = true;
    } else if (event instanceof Event.Delayed e) {
      waiting = e.waiting();
    } else if (event instanceof Event.Renewed
        && op.driver() instanceof Driver.Lease lease
        && op.live(Attempt.FIRST)) {
      deadline = op.readAt().plus(lease.lifetime());
    } else if (event instanceof Event.Renewed
        && op.driver() instanceof Driver.System
        && op.live(Attempt.FIRST)) {
      deadline = op.readAt().plus(Driver.System.LIFETIME);
    }
  }

  private void whenOpen(Event event) {
    if (event instanceof Event.Claimed
        && op.mayRun()
        && !takesStatements
        && attempt.stage() != Stage.CLAIMED) {
      // A retry goes on showing why the last attempt ended.
      waiting = attempt.number() > 0 ? waiting : null;
      attempt = new Attempt(attempt.number() + 1, Stage.CLAIMED);
      step = Step.CLAIM;
    } else if (event instanceof Event.Started e && attemptIs(e.attempt(), Stage.CLAIMED)) {
      attempt = new Attempt(e.attempt(), Stage.BOUND);
      counts = new AttemptCounts(counts.started() + 1, counts.faulty(), counts.unexpected());
      step = Step.EXECUTE;
      waiting = null;
    } else if (event instanceof Event.CommitRequested && takesStatements) {
      takesStatements = false;
      waiting = null;
      effects.add(Effect.WAKE_WORKFLOW);
    } else if (event instanceof Event.Staged e && op.live(e.attempt()) && op.inTransaction()) {
      phase = new OperationState.Staged(e.rows());
      attempt = attempt.revoked();
      waiting = null;
      step = Step.CLOSE;
      effects.addAll(Set.of(Effect.HAND_OVER, Effect.PASS_TURNS));
    } else if (event instanceof Event.Restarted e
        && e.attempt() == attempt.number()
        && op.isTransaction()) {
      // The number is used up, so that the event does nothing a second time.
      attempt = new Attempt(e.attempt() + 1, Stage.REVOKED);
      reservesTarget = true;
      effects.add(Effect.DISCARD_STATEMENTS);
    } else if (event instanceof Event.IntentStored e && mayLand(e.attempt())) {
      phase =
          new Committing(
              e.intents(), op.driver().isOtherEngine() ? op.readAt().plus(SENDER_TIME) : null);
      intentSerial++;
      upstreamRefusal = null;
    } else if (event instanceof Event.IndexChanged e && mayLand(e.attempt())) {
      close(new Closed(Outcome.COMMITTED, e.proof(), List.of(), null, null, null));
      if (op.targets().size() > 1 || (op.datasetId() == null && !op.targets().isEmpty())) {
        effects.add(Effect.LIST_TABLES);
      }
    } else if (event instanceof Event.CommittedElsewhere e && op.driver() instanceof Driver.Lease) {
      close(new Closed(Outcome.COMMITTED, e.proof(), List.of(), e.snapshotId(), null, null));
    } else if (event instanceof Event.Ended e && e.attempt() == attempt.number()) {
      end(e.error(), e.proof());
    }
  }

  private void whenCommitting(Committing committing, Event event) {
    if (event instanceof Event.Landed e && e.serial() == intentSerial) {
      List<Intent> intents = committing.intents();
      close(
          new Closed(
              Outcome.COMMITTED,
              e.proof(),
              intents,
              intents.size() == 1 ? intents.get(0).snapshotId() : null,
              AffectedRows.sum(intents.stream().map(Intent::rows).toList()),
              null));
      effects.add(Effect.DROP_REQUESTS);
      if (op.editsIndex()) {
        effects.add(Effect.APPLY_EDITS);
      } else if (op.stagedLocations() > 0) {
        effects.add(Effect.PUBLISH);
      }
      if (op.editsIndex() || intents.size() > 1) {
        effects.add(Effect.LIST_TABLES);
      }
    } else if (event instanceof Event.Lost e && e.serial() == intentSerial) {
      phase = new Open();
      effects.add(Effect.DROP_INTENTS);
      upstreamRefusal = e.givenUp() ? upstreamRefusal : null;
      if (upstreamRefusal != null) {
        attempt = new Attempt(attempt.number(), Stage.REVOKED, upstreamRefusal, false, null);
      }
    } else if (event instanceof Event.UpstreamReplied e && e.serial() == intentSerial) {
      upstreamRefusal = e.refusal();
    } else if (event instanceof Event.SenderDismissed e && e.serial() == intentSerial) {
      phase = new Committing(committing.intents(), null);
    }
  }

  private void whenClosed(Event event) {
    if (event instanceof Event.Compensated) {
      step = Step.CLOSE;
    }
  }

  private void end(@Nullable StatementError error, Proof proof) {
    if (error == null) {
      close(
          new Closed(
              Outcome.NO_OP,
              proof,
              List.of(),
              null,
              attempt.previewed() ? attempt.rows() : AffectedRows.NONE,
              null));
    } else {
      close(
          new Closed(
              Outcome.ABORTED,
              proof,
              List.of(),
              null,
              error.code() == ErrorCode.TOO_MANY_ROWS ? attempt.rows() : null,
              error));
      // A cancelled write keeps its key, so that a late resend cannot revive it.
      if (error.code() != ErrorCode.CANCELLED) {
        effects.add(Effect.FREE_KEY);
      }
    }
    if (op.stagedLocations() > 0) {
      effects.add(Effect.COMPENSATE);
    }
  }

  /** The one place where an entry closes. */
  private void close(Closed closed) {
    phase = closed;
    attempt = attempt.revoked();
    waiting = null;
    // A create that landed keeps one location. Those of earlier attempts are left over.
    step = op.stagedLocations() > closed.intents().size() ? Step.COMPENSATE : Step.CLOSE;
    if (op.isTransaction()) {
      // One that landed has only metadata to tidy, which its answer does not wait for.
      step = closed.outcome() == Outcome.COMMITTED ? Step.CLOSE : Step.COMPENSATE;
      effects.addAll(Set.of(Effect.CLOSE_STATEMENTS, Effect.COMPENSATE));
    }
    if (!op.driver().isOtherEngine()) {
      effects.add(Effect.PASS_TURNS);
    }
    if (op.hasWorkflow() && closed.proof().kind() == Proof.Kind.OPERATOR) {
      effects.add(Effect.WAKE_WORKFLOW);
    }
  }

  private boolean mayLand(int number) {
    return op.live(number) && !op.dryRun() && !op.inTransaction();
  }

  private boolean attemptIs(int number, Stage stage) {
    return attempt.number() == number && attempt.stage() == stage;
  }

  private static List<Integer> with(List<Integer> attempts, int attempt) {
    return Stream.concat(attempts.stream(), Stream.of(attempt)).distinct().toList();
  }

  private OperationState state() {
    return new OperationState(
        phase,
        attempt,
        intentSerial,
        upstreamRefusal,
        deadline,
        cancelRequested,
        takesStatements,
        reservesTarget,
        counts,
        step,
        waiting);
  }
}
