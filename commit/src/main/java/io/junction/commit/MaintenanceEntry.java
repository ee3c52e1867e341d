package io.junction.commit;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.junction.contract.ErrorCode;
import io.junction.contract.StatementError;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Verdict;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The open ledger entry of a task of upkeep, which lands at most one commit. It renews itself until
 * it is closed. If its worker dies, ratify settles it.
 */
public final class MaintenanceEntry implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MaintenanceEntry.class);
  private static final ScheduledExecutorService RENEWER =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("upkeep").build());

  private final Operation op;
  private final Dataset table;
  private final Ledger ledger;
  private final MaintenanceCommits commits;
  private final Settlement settlement;
  private final Future<?> renewal;

  /** Why it has not landed. Null if it found nothing to do. */
  private @Nullable StatementError error =
      StatementError.of(ErrorCode.ABANDONED, "The task ended before it was done.");

  MaintenanceEntry(
      Operation op,
      Dataset table,
      Ledger ledger,
      MaintenanceCommits commits,
      Settlement settlement) {
    this.op = op;
    this.table = table;
    this.ledger = ledger;
    this.commits = commits;
    this.settlement = settlement;
    long period = Driver.System.LIFETIME.dividedBy(8).toMillis();
    renewal =
        RENEWER.scheduleWithFixedDelay(this::renewQuietly, period, period, TimeUnit.MILLISECONDS);
  }

  public UUID id() {
    return op.id();
  }

  /** False once the entry is revoked or overdue. The task must then change nothing more. */
  public boolean renew() {
    return ledger.apply(op.id(), new Event.Renewed());
  }

  /**
   * Takes the table's turn and lands a commit. {@code Conflict} means that it gave way to users'
   * writes.
   *
   * @param onHead makes the commit for the table as it is then, and is asked again after a lost
   *     race. A commit without updates means that nothing is left to do: the result is {@code
   *     Landed} with no table, and the entry closes as {@code no_op}
   * @param wanted asked while it waits for the turn
   */
  public CommitResult commit(Function<TableMetadata, Commit> onHead, BooleanSupplier wanted) {
    return commit(onHead, wanted, Optional::empty);
  }

  /** The same, unless there is an objection by the time that its intent is stored. */
  public CommitResult commit(
      Function<TableMetadata, Commit> onHead,
      BooleanSupplier wanted,
      Supplier<Optional<String>> objection) {
    CommitResult result =
        commits.land(op, table, new MaintenanceCommits.Work(onHead, objection), wanted);
    if (result instanceof CommitResult.Landed) {
      error = null;
    } else if (result instanceof CommitResult.Conflict conflict) {
      error =
          StatementError.of(ErrorCode.CONFLICT, "It gave way. " + conflict.reason().getMessage());
    } else if (result instanceof CommitResult.Refused refused) {
      error = StatementError.of(ErrorCode.CONFLICT, String.valueOf(refused.reason().getMessage()));
    }
    return result;
  }

  /** Closes the entry as committed, for work that needs no commit to the table. */
  public void done(String note) {
    ledger.apply(op.id(), new Event.IndexChanged(op.attempt(), Proofs.noted(note)));
  }

  @Override
  public void close() {
    renewal.cancel(false);
    StatementError why = error;
    try {
      settlement.close(
          op.id(),
          settlement.confirm(
              op.id(),
              op.attempt(),
              now ->
                  why == null
                      ? new Verdict.NoOp(op.attempt(), Proofs.nothingLanded(now))
                      : new Verdict.Aborted(op.attempt(), why, Proofs.nothingLanded(now))));
    } catch (RuntimeException e) {
      LOG.warn("Operation {} is left to ratify: {}", op.id(), e.toString());
    }
  }

  private void renewQuietly() {
    try {
      renew();
    } catch (RuntimeException e) {
      LOG.debug("Operation {} was not renewed", op.id(), e);
    }
  }
}
