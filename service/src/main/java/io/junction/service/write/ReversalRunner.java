package io.junction.service.write;

import io.junction.commit.ChangeSet;
import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.Committer;
import io.junction.commit.RowLimits;
import io.junction.commit.storage.Storage;
import io.junction.commit.undo.Restoration;
import io.junction.commit.undo.Reversal;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.IndexEdit;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.StagedChanges;
import io.junction.protocol.Action;
import io.junction.protocol.EngineReport;
import jakarta.inject.Inject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out an undo or a restore. It needs no engine: it makes its commit with Iceberg's API. */
final class ReversalRunner {
  private static final Logger LOG = LoggerFactory.getLogger(ReversalRunner.class);

  /** What to commit to each table, and the edits of the index that land with it. */
  record Work(Map<Dataset, Reversal> tables, List<IndexEdit> edits) {}

  private final Attempts attempts;
  private final StagedChanges staged;
  private final RowLimits rowLimits;
  private final Storage storage;
  private final Committer committer;

  @Inject
  ReversalRunner(
      Attempts attempts,
      StagedChanges staged,
      RowLimits rowLimits,
      Storage storage,
      Committer committer) {
    this.attempts = attempts;
    this.staged = staged;
    this.rowLimits = rowLimits;
    this.storage = storage;
    this.committer = committer;
  }

  /** Plans and works on a thread of its own, since reading and copying files can take long. */
  EngineReport run(Job.Run run, Supplier<Work> plan) {
    Caller.Attempt attempt = attempts.bindLocal(run.claim(), run.request().subject()).orElse(null);
    if (attempt == null) {
      return Verdicts.revoked();
    }
    JobThread work = JobThread.start("undo", () -> land(attempt, plan.get()));
    try {
      return work.await(run.wanted(), failure -> reportOf(run.op(), failure));
    } finally {
      work.interrupt();
    }
  }

  private EngineReport land(Caller.Attempt attempt, Work plan) throws IOException {
    Map<Dataset, Reversal> tables = new LinkedHashMap<>(plan.tables());
    tables.values().removeIf(Reversal::isEmpty);
    AffectedRows rows = AffectedRows.sum(tables.values().stream().map(Reversal::rows).toList());
    // The committer would stop it too, but only after the files were copied.
    if ((tables.isEmpty() && plan.edits().isEmpty())
        || rowLimits.stops(attempt.op(), attempt.number(), rows)) {
      return new EngineReport.Succeeded(0);
    }
    plan.edits().forEach(edit -> staged.add(attempt.op(), edit));
    Restoration files = new Restoration(storage.io());
    List<ChangeSet.TableChange> changes = new ArrayList<>();
    try {
      for (Map.Entry<Dataset, Reversal> table : tables.entrySet()) {
        Reversal reversal = table.getValue();
        // The committer gives an ALTER its snapshot.
        Commit commit =
            attempt.op().action() == Action.ALTER_TABLE
                ? reversal.definitionAlone()
                : files.prepare(reversal);
        changes.add(
            new ChangeSet.TableChange(
                table.getKey(), List.of(ChangeSet.headOf(reversal.base())), commit));
      }
    } catch (IOException | RuntimeException e) {
      // Storage does not delete for a thread that was interrupted.
      Thread.interrupted();
      files.discard();
      throw e;
    }
    // After a failure from here on the commit may land, so its files stay.
    CommitResult result = committer.commit(attempt, new ChangeSet(changes, List.of()));
    if (result.isOver()) {
      files.discard();
    }
    return CommitReports.of(result);
  }

  private static EngineReport reportOf(Operation op, Throwable failure) {
    if (failure instanceof JunctionException own && own.code() != ErrorCode.UNAVAILABLE) {
      return CommitReports.rejected(own);
    } else if (failure instanceof NotFoundException) {
      return new EngineReport.Rejected(
          StatementError.of(
              ErrorCode.CONFLICT,
              "A file that it needs is gone from storage, as after an expiry."));
    } else if (failure instanceof ValidationException) {
      return new EngineReport.Rejected(
          StatementError.of(
              ErrorCode.CONFLICT, "Iceberg refuses the change: " + failure.getMessage()));
    }
    LOG.warn("The undo or restore {} was cut short", op.id(), failure);
    return CommitReports.cutShort();
  }
}
