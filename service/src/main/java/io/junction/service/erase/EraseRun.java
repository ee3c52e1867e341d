package io.junction.service.erase;

import io.junction.contract.Receipt;
import io.junction.contract.Waiting;
import io.junction.ledger.access.Subject;
import io.junction.ledger.erase.Erasures;
import io.junction.ledger.erase.Erasures.Barrier;
import io.junction.ledger.erase.Erasures.Progress;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Claim;
import io.junction.service.maintenance.TaskRun;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One attempt of an erasure, with the progress that it shares with earlier and later ones. */
final class EraseRun {
  private static final Duration POLL = Duration.ofMillis(200);

  /** An attempt holds one of its workspace's slots, which the write that it waits for may need. */
  private static final Duration MAX_WAIT = Duration.ofSeconds(15);

  /** Ends the attempt. A later one goes on from what is saved. */
  static final class Paused extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Paused(String why) {
      super(why, null, false, false);
    }
  }

  final Operation op;
  final Subject subject;
  final Dataset table;
  final Condition condition;
  final Tally tally;
  int round;
  int barriers;
  Barrier barrier;

  private final Erasures erasures;
  private final Claim claim;
  private final BooleanSupplier wanted;

  EraseRun(
      Erasures erasures,
      Erasure.Attempt attempt,
      Dataset table,
      Condition condition,
      Progress progress) {
    this.erasures = erasures;
    this.table = table;
    this.condition = condition;
    op = attempt.op();
    subject = attempt.subject();
    claim = attempt.claim();
    wanted = attempt.wanted();
    tally = new Tally(progress.receipt());
    round = progress.round();
    barriers = progress.barriers();
    barrier = progress.barrier();
  }

  static Waiting waitingFor(UUID other) {
    return new Waiting(
        Waiting.Reason.RETRY, other, "The erasure goes on when operation " + other + " has ended.");
  }

  TaskRun task() {
    return new TaskRun(table, subject.principal(), false, true, wanted);
  }

  boolean wanted() {
    return wanted.getAsBoolean();
  }

  void reach(Receipt.Stage stage) {
    tally.stage = stage;
    save();
  }

  void save() {
    save(null);
  }

  /** Waits until {@code blocker} finds no operation any more. */
  void awaitNone(Supplier<Optional<UUID>> blocker) {
    Instant giveUp = Instant.now().plus(MAX_WAIT);
    for (Optional<UUID> other = blocker.get(); other.isPresent(); other = blocker.get()) {
      if (Instant.now().isAfter(giveUp)) {
        save(other.get());
        throw new Paused(waitingFor(other.get()).detail());
      }
      pause();
    }
  }

  /** Sleeps for a moment, and ends an attempt that is no longer wanted. */
  void pause() {
    LockSupport.parkNanos(POLL.toNanos());
    requireWanted();
  }

  void requireWanted() {
    if (!wanted() || Thread.currentThread().isInterrupted()) {
      throw revoked();
    }
  }

  static Paused revoked() {
    return new Paused("The attempt was revoked.");
  }

  private void save(@Nullable UUID waitsFor) {
    if (!erasures.save(claim, new Progress(tally.receipt(), round, barriers, barrier, waitsFor))) {
      throw revoked();
    }
  }
}
