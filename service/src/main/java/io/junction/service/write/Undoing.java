package io.junction.service.write;

import static java.util.Objects.requireNonNull;

import io.junction.commit.Commit;
import io.junction.commit.Lake;
import io.junction.commit.RowGuard;
import io.junction.commit.Signature;
import io.junction.commit.undo.Restoration;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.engine.Polling;
import io.junction.ledger.access.Secret;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.service.gate.Reversals;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The attempt of an undo. It needs no Spark: it commits through Iceberg's API and the fence. */
final class Undoing {
  private static final Logger LOG = LoggerFactory.getLogger(Undoing.class);

  private final Lake lake;
  private final Operation op;
  private final Claim claim;

  Undoing(Lake lake, Operation op, Claim claim) {
    this.lake = lake;
    this.op = op;
    this.claim = claim;
  }

  /**
   * Works on a thread of its own, since copying files can take long.
   *
   * @param goOn asked twice a second on the calling thread; false stops the work
   */
  EngineReport run(Supplier<Reversals.Undo> gate, BooleanSupplier goOn) {
    if (!lake.store().attempts().bind(claim, Secret.mint(Secret.Kind.ATTEMPT), null, List.of())) {
      return Verdicts.revoked();
    }
    FutureTask<EngineReport> work = new FutureTask<>(() -> undo(gate.get()));
    new Thread(work, "undo").start();
    try {
      return Polling.await(work, goOn).orElseGet(Verdicts::revoked);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Verdicts.revoked();
    } catch (ExecutionException e) {
      return reportOf(requireNonNull(e.getCause()));
    } finally {
      work.cancel(true);
    }
  }

  private EngineReport undo(Reversals.Undo undo) throws IOException {
    if (undo.reversal().empty()
        || new RowGuard(lake.store().attempts()).stops(op, claim.attempt(), undo.rows())) {
      return new EngineReport.Succeeded(0);
    }
    Restoration files = new Restoration(lake.storage().io(), undo.snapshotId());
    Commit commit;
    try {
      commit = Signature.of(op).sign(files.prepare(undo.reversal()));
    } catch (IOException | RuntimeException e) {
      files.discard();
      throw e;
    }
    // After a failure from here on the commit may land, so its files stay.
    if (lake.fence().forward(op, claim.attempt(), undo.table(), commit, undo.rows())
        == Intents.Stored.YES) {
      Operation now = lake.fence().resolve(op.id()).op();
      if (Objects.equals(
          now.intentSnapshotId(), commit.lastSnapshot().orElseThrow().snapshotId())) {
        return now.intent() == Operation.IntentState.LANDED
            ? new EngineReport.Succeeded(0)
            : new EngineReport.Interrupted(
                Waiting.of(Waiting.Reason.CATALOG, "Its commit was forwarded."));
      }
    }
    files.discard();
    return Verdicts.overtaken();
  }

  private EngineReport reportOf(Throwable failure) {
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
