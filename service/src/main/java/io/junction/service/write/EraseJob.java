package io.junction.service.write;

import io.junction.contract.Task;
import io.junction.contract.Waiting;
import io.junction.ledger.operation.Attempts;
import io.junction.protocol.EngineReport;
import io.junction.service.erase.EraseGate;
import io.junction.service.erase.Erasure;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** Erases rows, or previews that. Its entry commits nothing to the table itself. */
final class EraseJob implements Job {
  private final EraseGate gate;
  private final Erasure erasure;
  private final Attempts attempts;

  @Inject
  EraseJob(EraseGate gate, Erasure erasure, Attempts attempts) {
    this.gate = gate;
    this.erasure = erasure;
    this.attempts = attempts;
  }

  @Override
  public Admissions.Result admit(Request request) {
    return new Admissions.Result.Write(
        gate.admit(request.subject(), request.id(), request.task(Task.Erase.class)));
  }

  /** Works on a thread of its own, since a call to Temporal may take longer than a heartbeat. */
  @Override
  public EngineReport run(Run run) {
    Optional<Waiting> waiting = erasure.waiting(run.op().id());
    if (waiting.isPresent()) {
      return new EngineReport.Deferred(waiting.get());
    } else if (attempts.bindLocal(run.claim(), run.request().subject()).isEmpty()) {
      return Verdicts.revoked();
    }
    AtomicBoolean wanted = new AtomicBoolean(true);
    Erasure.Attempt attempt =
        new Erasure.Attempt(run.op(), run.request().subject(), run.claim(), wanted::get);
    boolean apply = run.request().task(Task.Erase.class).apply();
    try {
      return JobThread.start("erasure", () -> erasure.run(attempt, apply)).await(run.wanted());
    } finally {
      wanted.set(false);
    }
  }
}
