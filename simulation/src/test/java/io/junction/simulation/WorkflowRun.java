package io.junction.simulation;

import io.junction.commit.Settlement;
import io.junction.contract.ErrorCode;
import io.junction.contract.StatementError;
import io.junction.contract.Step;
import io.junction.contract.Waiting;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.protocol.Verdict;
import io.junction.service.write.Confirmation;
import io.junction.service.write.Verdicts;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * A write's workflow: the loop of {@code WriteProtocol} around the real steps, without Temporal.
 */
final class WorkflowRun {
  static final EngineReport LOST =
      new EngineReport.Interrupted(Waiting.of(Waiting.Reason.ENGINE, "The worker is gone."));

  private final World world;
  private final Nemesis nemesis;
  private final Ledger ledger;

  private final UUID id;

  private final Function<Claim, EngineReport> job;
  private final BooleanSupplier ready;

  private WorkflowRun(
      World world, Write write, Function<Claim, EngineReport> job, BooleanSupplier ready) {
    this.world = world;
    this.nemesis = world.nemesis;
    this.ledger = world.ledger;
    this.id = write.id();
    this.job = job;
    this.ready = ready;
  }

  /** Opens an entry for a statement, and runs it to its end. */
  static void run(World world, Write write, Long moment) {
    run(world, write, false, new StatementJob(world, write, moment)::run, () -> true);
  }

  /** The same for any job, which is claimed only once it is ready. */
  static void run(
      World world,
      Write write,
      boolean takesStatements,
      Function<Claim, EngineReport> job,
      BooleanSupplier ready) {
    Nemesis nemesis = world.nemesis;
    world.operations.open(
        write, Duration.ofMillis(nemesis.chance(0.1) ? nemesis.delay() : 100_000), takesStatements);
    world.running.add(write.id().toString());
    WorkflowRun run = new WorkflowRun(world, write, job, ready);
    if (nemesis.strikes(Fault.CANCEL)) {
      nemesis.later(run::cancel);
    }
    if (nemesis.strikes(Fault.TERMINATED_WORKFLOW)) {
      nemesis.later(() -> world.running.remove(write.id().toString()));
    }
    if (nemesis.strikes(Fault.DOUBLED_WORKFLOW)) {
      nemesis.later(run::run);
    }
    run.run();
  }

  private void run() {
    Settlement settlement = world.real(Settlement.class);
    long pause = 100;
    while (world.running.contains(id.toString())) {
      if (!ready.getAsBoolean()) {
        world.scheduler.sleepUnlessWoken(id.toString(), 5_000);
        continue;
      }
      Verdict verdict = attempt(nemesis.untilDone(() -> ledger.claim(id)));
      if (verdict instanceof Verdict.Unsettled unsettled) {
        pause = Math.min(2 * pause, 4_000);
        boolean queued = unsettled.waiting().reason() == Waiting.Reason.TURN;
        world.scheduler.sleepUnlessWoken(id.toString(), queued ? 20_000 : pause);
        continue;
      }
      Operation entry =
          nemesis.untilDone(
              () -> {
                settlement.close(id, verdict);
                ledger.passTurns(id);
                return ledger.get(id);
              });
      if (entry.state().step() == Step.COMPENSATE || entry.isTransaction()) {
        nemesis.untilDone(() -> settlement.compensate(id));
      }
      if (!entry.open()) {
        world.running.remove(id.toString());
      }
    }
  }

  private Verdict attempt(Claim claim) {
    if (claim.waiting() != null) {
      return new Verdict.Unsettled(claim.waiting());
    }
    EngineReport report = claim.live() ? execute(claim) : Verdicts.revoked();
    Verdict verdict =
        nemesis.untilDone(() -> world.real(Confirmation.class).confirm(claim, report));
    world.promises.afterRevoking(id, claim.attempt());
    return verdict;
  }

  private EngineReport execute(Claim claim) {
    if (nemesis.strikes(Fault.STALLED_ATTEMPT)) {
      nemesis.later(() -> runOnEngine(claim));
      world.scheduler.sleep(nemesis.delay());
      return LOST;
    }
    EngineReport report = runOnEngine(claim);
    return nemesis.strikes(Fault.FALSE_REPORT)
        ? nemesis.oneOf(List.of(new EngineReport.Succeeded(0), rejected(), Verdicts.overtaken()))
        : report;
  }

  private EngineReport runOnEngine(Claim claim) {
    return nemesis
        .onWorker(
            () ->
                ledger.apply(id, new Event.Started(claim.attempt()))
                    ? job.apply(claim)
                    : Verdicts.revoked())
        .orElse(LOST);
  }

  private void cancel() {
    nemesis.untilDone(() -> ledger.apply(id, new Event.CancelRequested()));
    world.cancel(id.toString());
  }

  static EngineReport rejected() {
    return new EngineReport.Rejected(StatementError.of(ErrorCode.SQL_ERROR, "It failed."));
  }
}
