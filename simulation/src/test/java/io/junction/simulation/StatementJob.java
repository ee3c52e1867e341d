package io.junction.simulation;

import io.junction.commit.CommitResult;
import io.junction.commit.Stager;
import io.junction.commit.append.Appends;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.service.write.Verdicts;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;

/** One attempt of a statement on the engine, or in a worker. */
record StatementJob(World world, Write write, Long moment) {
  EngineReport run(Claim claim) {
    List<Dataset> tables =
        write.limit() == Write.Limit.WRONG_TABLE
            ? world.index.live().stream()
                .filter(table -> !write.tables().contains(table))
                .limit(1)
                .toList()
            : write.tables();
    if (!world.index.live().containsAll(tables)
        || (tables.isEmpty() && !write.tables().isEmpty())) {
      return WorkflowRun.rejected();
    }
    FaceCalls face = FaceCalls.withCredential(world, write, write.id(), claim.attempt(), moment);
    CommitResult result =
        write.kind() == Write.Kind.APPEND && world.nemesis.chance(0.7)
            ? face.load(tables.get(0)).map(seen -> append(claim, tables.get(0), seen)).orElse(null)
            : new IcebergClient(world, face, write)
                .run(tables)
                .map(FaceCalls.Answer::result)
                .orElse(null);
    if (result instanceof CommitResult.Landed) {
      return write.transaction() == null ? new EngineReport.Succeeded(0) : finish(claim);
    } else if (result instanceof CommitResult.Conflict) {
      return Verdicts.overtaken();
    }
    // Half of the creates that stop before their commit have failed in their SELECT.
    boolean failed = write.kind() == Write.Kind.CREATE || write.transaction() != null;
    return result == null && failed && world.nemesis.chance(0.5)
        ? WorkflowRun.rejected()
        : WorkflowRun.LOST;
  }

  /** As a worker does it without Spark. It deletes its file as soon as the result allows that. */
  private CommitResult append(Claim claim, Dataset table, TableMetadata seen) {
    Operation op = world.ledger.get(write.id());
    var attempt = new Caller.Attempt(write.rights(), op, claim.attempt(), List.of(), moment);
    DataFile file = world.files.writeRow(seen, write);
    Appends worker = world.workers.get(world.nemesis.chance(0.85) ? 0 : 1);
    CommitResult result = worker.commit(attempt, table, seen, List.of(file));
    if (result instanceof CommitResult.Landed) {
      world.promises.afterSuccess(write);
    } else if (!(result instanceof CommitResult.Unknown)) {
      world.files.delete(file.location());
    }
    return result;
  }

  private EngineReport finish(Claim claim) {
    return switch (world.real(Stager.class).finish(world.ledger.get(write.id()), claim.attempt())) {
      case DONE -> new EngineReport.Succeeded(0);
      case REVOKED -> Verdicts.revoked();
      case TRANSACTION_ENDED -> WorkflowRun.rejected();
    };
  }
}
