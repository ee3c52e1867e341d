package io.junction.service.erase;

import static java.util.Objects.requireNonNull;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Receipt.Stage;
import io.junction.contract.Waiting;
import io.junction.ledger.access.Subject;
import io.junction.ledger.dataset.Lineage;
import io.junction.ledger.dataset.Uploads;
import io.junction.ledger.erase.Erasures;
import io.junction.ledger.erase.Erasures.Progress;
import io.junction.ledger.erase.TableUsers;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.service.load.AbandonedFiles;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/**
 * The stages of an erasure. Each is safe to repeat, and is recorded once it is done, so any attempt
 * goes on from the last record.
 *
 * <p>The table stays open to writes, and until the trim one can bring the rows back from an old
 * snapshot. So the erasure waits for all that began before the trim, looks at what has landed, and
 * starts over if need be.
 */
public final class Erasure {
  /** An attempt that is bound. */
  public record Attempt(Operation op, Subject subject, Claim claim, BooleanSupplier wanted) {}

  private final EraseGate gate;
  private final Erasures erasures;
  private final Operations operations;
  private final Uploads uploads;
  private final AbandonedFiles loadFiles;
  private final TableUsers users;
  private final Lineage lineage;
  private final MatchingRows rows;
  private final Barriers barriers;
  private final OldFiles files;
  private final OldTexts texts;

  @Inject
  Erasure(
      EraseGate gate,
      Erasures erasures,
      Operations operations,
      Uploads uploads,
      AbandonedFiles loadFiles,
      TableUsers users,
      Lineage lineage,
      MatchingRows rows,
      Barriers barriers,
      OldFiles files,
      OldTexts texts) {
    this.gate = gate;
    this.erasures = erasures;
    this.operations = operations;
    this.uploads = uploads;
    this.loadFiles = loadFiles;
    this.users = users;
    this.lineage = lineage;
    this.rows = rows;
    this.barriers = barriers;
    this.files = files;
    this.texts = texts;
  }

  /** What the last attempt stopped to wait for, if that is still running. */
  public Optional<Waiting> waiting(UUID id) {
    return erasures
        .find(id)
        .map(Progress::waitsFor)
        .filter(other -> operations.find(other).filter(Operation::open).isPresent())
        .map(EraseRun::waitingFor);
  }

  public EngineReport run(Attempt attempt, boolean apply) {
    try {
      EraseRun run = resume(attempt, apply ? Stage.STARTED : Stage.PREVIEW);
      boolean recorded;
      if (apply) {
        erase(run);
        recorded = erasures.finish(attempt.claim(), run.tally.receipt());
      } else {
        preview(run);
        recorded = erasures.saveReceipt(attempt.claim(), run.tally.receipt());
      }
      if (!recorded) {
        throw EraseRun.revoked();
      }
      return new EngineReport.Succeeded(0);
    } catch (EraseRun.Paused paused) {
      return new EngineReport.Interrupted(
          Waiting.of(Waiting.Reason.RETRY, requireNonNull(paused.getMessage())));
    } catch (JunctionException e) {
      // The erasure's own history stays, so it must not get the words of whatever failed.
      throw e.code() == ErrorCode.UNAVAILABLE || e.code() == ErrorCode.ENGINE_UNAVAILABLE
          ? new JunctionException(
              e.code(), "Spark, Temporal, storage or the catalog is not answering.", e)
          : e.at(null);
    }
  }

  private void erase(EraseRun run) {
    while (run.tally.stage != Stage.CLEANED) {
      run.requireWanted();
      switch (run.tally.stage) {
        case STARTED -> {
          run.save();
          files.requireAllInReach(run);
          // What they have staged would otherwise land after the DELETE.
          barriers.endTransactions(run);
          rows.delete(run);
          run.reach(Stage.DELETED);
        }
        case DELETED -> {
          // Upkeep gives way to any that has begun since.
          barriers.endTransactions(run);
          files.rewrite(run);
          run.reach(Stage.REWRITTEN);
        }
        case REWRITTEN -> {
          barriers.endTransactions(run);
          files.trim(run);
          barriers.reset(run);
          run.reach(Stage.TRIMMED);
        }
        case TRIMMED -> cleanUnlessRevived(run);
        default -> throw new IllegalStateException("An erasure cannot be at " + run.tally.stage);
      }
    }
    texts.remove(run);
    run.tally.derived = lineage.derivedFrom(run.table);
    run.tally.stage = Stage.FINISHED;
  }

  private void cleanUnlessRevived(EraseRun run) {
    // After this, nothing that is running has seen an old snapshot.
    barriers.pass(run, 1);
    if (revived(run)) {
      startOver(run);
      return;
    }
    // After this, no file from before the first barrier was passed is still to be committed.
    barriers.pass(run, 2);
    loadFiles.erase(run.table, run.op.createdAt(), run::requireWanted);
    files.clean(run, run.barrier.at());
    run.reach(Stage.CLEANED);
  }

  private boolean revived(EraseRun run) {
    return switch (users.revivalSince(run.table, Erasures.deleteId(run.op.id(), run.round))) {
      case NONE -> false;
      case POSSIBLE -> rows.count(run) > 0;
      case LIKELY -> true;
    };
  }

  private void startOver(EraseRun run) {
    if (run.round == Erasures.MAX_ROUNDS) {
      run.reach(Stage.STARTED);
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "Other writes kept bringing rows back to %s. Stop its undos, restores and writes of these rows."
              .formatted(run.table.fullName()));
    }
    run.round++;
    run.reach(Stage.STARTED);
  }

  private void preview(EraseRun run) {
    files.requireAllInReach(run);
    run.tally.rows = rows.count(run);
    run.tally.transactions.addAll(barriers.openTransactions(run));
    files.preview(run);
    texts.preview(run);
    run.tally.derived = lineage.derivedFrom(run.table);
  }

  private EraseRun resume(Attempt attempt, Stage first) {
    UUID id = attempt.op().id();
    Dataset table = gate.readmit(attempt);
    Condition condition =
        uploads
            .chunk(id, 0)
            .map(Condition::fromBytes)
            .orElseThrow(
                () ->
                    new JunctionException(
                        ErrorCode.ABANDONED,
                        "Its condition is not staged. Only POST /v1/tables/{name}/erase starts an erasure."));
    Progress progress =
        erasures
            .find(id)
            .orElseGet(() -> new Progress(new Tally(first).receipt(), 1, 0, erasures.now(), null));
    return new EraseRun(erasures, attempt, table, condition, progress);
  }
}
