package io.junction.service.write;

import static java.util.Objects.requireNonNull;

import io.junction.commit.PendingCommits;
import io.junction.commit.PrivateViews;
import io.junction.commit.append.TableFit;
import io.junction.commit.append.TableWriter;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.engine.Scope;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.dataset.Lineage;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Transactions;
import io.junction.protocol.EngineReport;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FSError;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.Record;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs an attempt of an INSERT or a load without the engine. A {@link JunctionException} from here
 * means that the attempt is still unused.
 */
final class WorkerWrites {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerWrites.class);

  /** Each takes a file, and an INSERT must stay short. */
  private static final int MAX_PARTITIONS = 64;

  private final Attempts attempts;
  private final Lineage lineage;
  private final Transactions transactions;
  private final PrivateViews views;
  private final UpstreamGateway upstream;
  private final PendingCommits pending;
  private final Storage storage;
  private final WorkerCommits commits;

  @Inject
  WorkerWrites(
      Attempts attempts,
      Lineage lineage,
      Transactions transactions,
      PrivateViews views,
      UpstreamGateway upstream,
      PendingCommits pending,
      Storage storage,
      WorkerCommits commits) {
    this.attempts = attempts;
    this.lineage = lineage;
    this.transactions = transactions;
    this.views = views;
    this.upstream = upstream;
    this.pending = pending;
    this.storage = storage;
    this.commits = commits;
  }

  /** Whether {@link #insert} takes these rows of a table that {@link TableWriter} supports. */
  static boolean takes(TableMetadata table, List<Record> rows) {
    return rows.size() <= MAX_PARTITIONS || TableWriter.partitionsOf(table, rows) <= MAX_PARTITIONS;
  }

  /**
   * The target as it is now, or as the attempt's transaction sees it. The attempt stays unused, so
   * the engine can still have it.
   */
  TableMetadata target(Job.Run run, Scope scope) {
    SameTarget.require(run.op(), requireNonNull(scope.plan()));
    Isolation.Writer writer = new Isolation.Writer(run.op().id(), run.claim().attempt());
    Dataset table = datasetOf(scope);
    return views.load(
        new Isolation(run.op().transactionId(), writer, scope.isolation().moment()),
        table,
        () ->
            loadsAhead(run)
                ? upstream.loadFor(writer.statementId(), writer.attempt(), table)
                : upstream.reload(table));
  }

  /** Whether any load of the target since the attempt began will do. */
  static boolean loadsAhead(Job.Run run) {
    Operation op = run.op();
    return run.local()
        && op.datasetId() != null
        && !op.inTransaction()
        && !op.state().reservesTarget();
  }

  /** Writes rows that were made for the {@link #target}. */
  EngineReport insert(Job.Run run, Scope scope, TableMetadata target, List<Record> rows) {
    return attempt(
        run,
        scope,
        attempt -> {
          TableMetadata base = baseOf(run, scope, attempt, target);
          return TableFit.misfit(target, base).isPresent()
              ? Verdicts.overtaken()
              : commits.land(
                  attempt, datasetOf(scope), base, new NewRows.Values(target, rows, storage.io()));
        });
  }

  /**
   * Lands files that were written earlier. They stay whatever becomes of the attempt.
   *
   * @param files is given the target, and throws if they no longer fit it
   */
  EngineReport load(Job.Run run, Scope scope, Function<TableMetadata, List<DataFile>> files) {
    if (run.local() && !run.op().sharesTurn()) {
      // Counting the rows that it replaces can take long. It comes back as an ordinary activity.
      return new EngineReport.NeedsEngine();
    }
    TableMetadata target = target(run, scope);
    return attempt(
        run,
        scope,
        attempt -> {
          TableMetadata base = baseOf(run, scope, attempt, target);
          return commits.land(
              attempt, datasetOf(scope), base, new NewRows.Written(files.apply(base)));
        });
  }

  /** Ends the attempt with an error that the worker found in the statement. */
  EngineReport reject(Job.Run run, Scope scope, StatementError error) {
    return bind(run, scope).isPresent() ? new EngineReport.Rejected(error) : Verdicts.revoked();
  }

  /** A write that was overtaken before holds other engines off only once it is bound. */
  private TableMetadata baseOf(
      Job.Run run, Scope scope, Caller.Attempt attempt, TableMetadata target) {
    if (!attempt.op().state().reservesTarget()) {
      return target;
    }
    // A commit that passed the fence before then would overtake it again.
    pending.settle(attempt, attempt.op().target());
    return target(run, scope);
  }

  private Optional<Caller.Attempt> bind(Job.Run run, Scope scope) {
    return attempts.bindLocal(
        run.claim(),
        scope.subject(),
        scope.admitted(),
        scope.isolation().moment(),
        Statement.WORKER_ENGINE);
  }

  private EngineReport attempt(
      Job.Run run, Scope scope, Function<Caller.Attempt, EngineReport> work) {
    Caller.Attempt attempt = bind(run, scope).orElse(null);
    if (attempt == null) {
      return Verdicts.revoked();
    }
    Supplier<EngineReport> whole =
        () -> {
          try {
            lineage.record(run.claim(), scope.sources());
            if (run.op().inTransaction()) {
              transactions.recordNeeds(run.op().id(), scope.needs());
            }
            return work.apply(attempt);
          } catch (RuntimeException e) {
            return reportOf(run.op(), e);
          } catch (FSError fullDisk) {
            return reportOf(run.op(), new UncheckedIOException(new IOException(fullDisk)));
          }
        };
    // The work is never interrupted, since it may be landing other writes' appends with its own.
    // If it is no longer wanted, the fence stops it.
    return run.local()
        ? whole.get()
        : JobThread.start("worker-write", whole::get).await(run.wanted());
  }

  private static EngineReport reportOf(Operation op, RuntimeException failure) {
    if (failure instanceof JunctionException own) {
      return own.code() == ErrorCode.UNAVAILABLE
          ? CommitReports.cutShort()
          : CommitReports.rejected(own);
    } else if (!Storage.isFault(failure)) {
      throw failure;
    }
    LOG.warn("The storage failed during operation {}", op.id(), failure);
    return CommitReports.rejected(
        new JunctionException(
            ErrorCode.UNAVAILABLE,
            "The storage failed, and the worker's log has the cause. The statement is not at fault. Send it again when the storage has room and answers."));
  }

  private static Dataset datasetOf(Scope scope) {
    UUID id = requireNonNull(scope.plan()).datasetId();
    return scope.datasets().stream().filter(d -> d.id().equals(id)).findFirst().orElseThrow();
  }
}
