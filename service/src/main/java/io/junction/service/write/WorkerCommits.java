package io.junction.service.write;

import io.junction.commit.ChangeSet;
import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.Committer;
import io.junction.commit.RowLimits;
import io.junction.commit.append.Appends;
import io.junction.commit.append.ReplaceAll;
import io.junction.commit.storage.Storage;
import io.junction.contract.AffectedRows;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.index.Dataset;
import io.junction.protocol.EngineReport;
import jakarta.inject.Inject;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;

/** Lands the rows of a bound attempt: as an append, or in place of all rows. */
final class WorkerCommits {
  private final RowLimits rowLimits;
  private final Appends appends;
  private final Committer committer;
  private final Storage storage;
  private final AccessEvents accessEvents;

  @Inject
  WorkerCommits(
      RowLimits rowLimits,
      Appends appends,
      Committer committer,
      Storage storage,
      AccessEvents accessEvents) {
    this.accessEvents = accessEvents;
    this.rowLimits = rowLimits;
    this.appends = appends;
    this.committer = committer;
    this.storage = storage;
  }

  /** After an exception from the commit itself the write may land, so its files stay. */
  EngineReport land(Caller.Attempt attempt, Dataset table, TableMetadata base, NewRows rows) {
    // The gate has recorded what it allowed, and a grant may be gone since.
    if (!attempt.rights().has(Privilege.TABLE_WRITE_DATA, table)) {
      accessEvents.atGate(
          attempt.rights(),
          attempt.op().id(),
          () -> {
            attempt.rights().require(Privilege.TABLE_WRITE_DATA, table);
            return true;
          });
    }
    return attempt.op().sharesTurn()
        ? append(attempt, table, base, rows)
        : replace(attempt, table, base, rows);
  }

  private EngineReport append(
      Caller.Attempt attempt, Dataset table, TableMetadata base, NewRows rows) {
    if (stops(attempt, new AffectedRows(rows.count(), 0, 0))) {
      return new EngineReport.Succeeded(0);
    }
    List<DataFile> files = rows.files();
    CommitResult result = appends.commit(attempt, table, base, files);
    if (result.isOver()) {
      rows.discard(files);
    }
    return CommitReports.of(result);
  }

  private EngineReport replace(
      Caller.Attempt attempt, Dataset table, TableMetadata base, NewRows rows) {
    ReplaceAll snapshot = new ReplaceAll(base, storage.io());
    AffectedRows counts = new AffectedRows(rows.count(), 0, snapshot.liveRows());
    if (stops(attempt, counts)) {
      return new EngineReport.Succeeded(0);
    }
    List<DataFile> files = rows.files();
    Commit commit;
    try {
      commit = snapshot.prepare(files, counts);
    } catch (RuntimeException e) {
      rows.discard(files);
      throw e;
    }
    CommitResult result =
        committer.commit(attempt, ChangeSet.of(table, List.of(ChangeSet.headOf(base)), commit));
    if (result.isOver()) {
      snapshot.discard();
      rows.discard(files);
    }
    return CommitReports.of(result);
  }

  /** The committer would stop it too, but only after the files were written. */
  private boolean stops(Caller.Attempt attempt, AffectedRows rows) {
    return rowLimits.stops(attempt.op(), attempt.number(), rows);
  }
}
