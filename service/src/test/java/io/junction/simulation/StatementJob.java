package io.junction.simulation;

import io.junction.commit.CommitResult;
import io.junction.commit.Stager;
import io.junction.ledger.index.Dataset;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.service.write.Verdicts;
import java.util.List;

/** One attempt of a statement on the engine. */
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
        new IcebergClient(world, face, write)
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

  private EngineReport finish(Claim claim) {
    return switch (world.real(Stager.class).finish(world.ledger.get(write.id()), claim.attempt())) {
      case DONE -> new EngineReport.Succeeded(0);
      case REVOKED -> Verdicts.revoked();
      case TRANSACTION_ENDED -> WorkflowRun.rejected();
    };
  }
}
