package io.junction.service.write;

import static java.util.Objects.requireNonNull;

import io.junction.commit.ChangeSet;
import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.Committer;
import io.junction.commit.RowLimits;
import io.junction.commit.storage.Storage;
import io.junction.commit.undo.Restoration;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.contract.Task;
import io.junction.contract.Waiting;
import io.junction.engine.Polling;
import io.junction.ledger.access.Caller;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.EngineReport;
import io.junction.service.gate.Reversals;
import jakarta.inject.Inject;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.iceberg.exceptions.NotFoundException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reverses a write's rows. It needs no engine: it makes its commit with Iceberg's API. */
final class UndoJob implements Job {
  private static final Logger LOG = LoggerFactory.getLogger(UndoJob.class);

  private final Reversals reversals;
  private final Attempts attempts;
  private final RowLimits rowLimits;
  private final Storage storage;
  private final Committer committer;

  @Inject
  UndoJob(
      Reversals reversals,
      Attempts attempts,
      RowLimits rowLimits,
      Storage storage,
      Committer committer) {
    this.reversals = reversals;
    this.attempts = attempts;
    this.rowLimits = rowLimits;
    this.storage = storage;
    this.committer = committer;
  }

  @Override
  public Admissions.Result admit(Request request) {
    return new Admissions.Result.Write(admitted(request).plan());
  }

  /** Works on a thread of its own, since copying files can take long. */
  @Override
  public EngineReport run(Run run) {
    Caller.Attempt attempt = attempts.bindLocal(run.claim(), run.request().subject()).orElse(null);
    if (attempt == null) {
      return Verdicts.revoked();
    }
    FutureTask<EngineReport> work = new FutureTask<>(() -> undo(attempt, admitted(run.request())));
    new Thread(work, "undo").start();
    try {
      return Polling.await(work, run.wanted()).orElseGet(Verdicts::revoked);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Verdicts.revoked();
    } catch (ExecutionException e) {
      return reportOf(run.op(), requireNonNull(e.getCause()));
    } finally {
      work.cancel(true);
    }
  }

  private Reversals.Undo admitted(Request request) {
    return reversals.undo(request.subject(), request.id(), request.task(Task.Undo.class));
  }

  private EngineReport undo(Caller.Attempt attempt, Reversals.Undo undo) throws IOException {
    // The committer would stop it too, but only after the files were copied.
    if (undo.reversal().empty() || rowLimits.stops(attempt.op(), attempt.number(), undo.rows())) {
      return new EngineReport.Succeeded(0);
    }
    Restoration files = new Restoration(storage.io(), undo.snapshotId());
    Commit commit;
    try {
      commit = files.prepare(undo.reversal(), undo.rows());
    } catch (IOException | RuntimeException e) {
      files.discard();
      throw e;
    }
    // After a failure from here on the commit may land, so its files stay.
    CommitResult result =
        committer.commit(
            attempt,
            ChangeSet.of(undo.table(), List.of(ChangeSet.headOf(undo.reversal().base())), commit));
    if (result instanceof CommitResult.Landed) {
      return new EngineReport.Succeeded(0);
    } else if (result instanceof CommitResult.Conflict || result instanceof CommitResult.Refused) {
      files.discard();
      // The ledger has the reason for a refusal.
      return result instanceof CommitResult.Conflict ? Verdicts.overtaken() : Verdicts.revoked();
    }
    return new EngineReport.Interrupted(
        Waiting.of(Waiting.Reason.CATALOG, "Its commit was forwarded."));
  }

  private static EngineReport reportOf(Operation op, Throwable failure) {
    if (failure instanceof JunctionException own && own.code() != ErrorCode.UNAVAILABLE) {
      return new EngineReport.Rejected(StatementError.of(own.code(), own.detail()));
    } else if (failure instanceof NotFoundException) {
      return new EngineReport.Rejected(
          StatementError.of(
              ErrorCode.CONFLICT,
              "The write cannot be undone: a file that it needs is gone from storage, as after an expiry."));
    }
    LOG.warn("The undo {} was cut short", op.id(), failure);
    return new EngineReport.Interrupted(
        Waiting.of(
            Waiting.Reason.CATALOG,
            "The catalog, the ledger or the storage failed during the undo."));
  }
}
