package io.junction.service.statement;

import io.junction.contract.AffectedRows;
import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Step;
import io.junction.contract.Task;
import io.junction.ledger.access.Subject;
import io.junction.protocol.Plan;
import io.junction.service.load.Loads;
import io.junction.service.load.Preview;
import io.junction.service.load.ReceivedFile;
import io.junction.service.write.Admissions;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.UUID;

/**
 * The dry run of a load that creates its table. It passes the gate, and needs no engine. Its answer
 * has rows of a file that no table holds, which no erasure could find, so it is stored nowhere.
 */
public final class LoadPreviews {
  private final Admissions admissions;
  private final Loads loads;

  @Inject
  LoadPreviews(Admissions admissions, Loads loads) {
    this.admissions = admissions;
    this.loads = loads;
  }

  public Statement preview(
      Subject subject, StatementRequest request, Task.Load load, ReceivedFile file) {
    UUID id = UUID.randomUUID();
    Instant start = Instant.now();
    Plan plan = ((Admissions.Result.Write) admissions.admit(subject, id, null, request)).plan();
    Preview preview = loads.preview(id, load, file);
    return new Statement(
        id,
        State.SUCCEEDED,
        Step.CLOSE,
        plan.verb(),
        plan.target(),
        subject.workspace().name(),
        subject.principal(),
        Outcome.NO_OP,
        /* snapshotId= */ null,
        new AffectedRows(preview.rows(), 0, 0),
        /* dryRun= */ true,
        /* undoes= */ null,
        /* undoneBy= */ null,
        request.sql(),
        /* key= */ null,
        Statement.API_WRITER,
        Statement.WORKER_ENGINE,
        /* attributable= */ false,
        start,
        Instant.now(),
        /* attempts= */ 1,
        /* replayed= */ false,
        /* workflowId= */ null,
        /* waiting= */ null,
        /* proof= */ null,
        /* error= */ null,
        preview.warnings(),
        preview.result(),
        /* credential= */ null,
        plan.transactionId(),
        /* name= */ null,
        /* tables= */ null,
        /* statements= */ null,
        /* maintenance= */ null,
        /* receipt= */ null,
        /* settings= */ null);
  }
}
