package io.junction.service.write;

import io.junction.commit.ChangeSet;
import io.junction.commit.Committer;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Task;
import io.junction.ledger.access.Caller;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dropped;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.EngineReport;
import io.junction.service.gate.Reversals;
import jakarta.inject.Inject;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.jdbi.v3.core.JdbiException;

/** Brings a dropped table back, which changes the index alone. */
final class UndropJob implements Job {
  private final Reversals reversals;
  private final Attempts attempts;
  private final Dropped dropped;
  private final Committer committer;

  @Inject
  UndropJob(Reversals reversals, Attempts attempts, Dropped dropped, Committer committer) {
    this.reversals = reversals;
    this.attempts = attempts;
    this.dropped = dropped;
    this.committer = committer;
  }

  @Override
  public Admissions.Result admit(Request request) {
    return new Admissions.Result.Write(admitted(request).plan());
  }

  @Override
  public EngineReport run(Run run) {
    Reversals.Undrop undrop = admitted(run.request());
    return attempts
        .bindLocal(run.claim(), run.request().subject())
        .map(attempt -> restore(attempt, undrop))
        .orElseGet(Verdicts::revoked);
  }

  private Reversals.Undrop admitted(Request request) {
    return reversals.undrop(request.subject(), request.id(), request.task(Task.Undrop.class));
  }

  private boolean restoreInIndex(Reversals.Undrop undrop) {
    return undrop.schemaDropped()
        ? dropped.restoreWithSchema(undrop.table(), undrop.schema())
        : dropped.restore(undrop.table(), undrop.schema());
  }

  private EngineReport restore(Caller.Attempt attempt, Reversals.Undrop undrop) {
    Operation op = attempt.op();
    Runnable restore =
        () -> {
          if (!undrop.table().id().equals(op.datasetId()) || !restoreInIndex(undrop)) {
            throw new JunctionException(
                ErrorCode.CONFLICT,
                "The dropped table "
                    + op.target()
                    + " was restored, purged or followed by another meanwhile, or its schema was. Look at its history.");
          }
        };
    try {
      committer
          .commit(
              attempt,
              ChangeSet.of(
                  new ChangeSet.IndexChange(
                      op.action(), op.verb(), op.target(), op.datasetId(), "", restore)))
          .orThrow();
      return new EngineReport.Succeeded(0);
    } catch (ForbiddenException fenced) {
      return Verdicts.revoked();
    } catch (JdbiException e) {
      throw Database.isDuplicate(e) ? Reversals.taken(undrop.table()) : e;
    }
  }
}
