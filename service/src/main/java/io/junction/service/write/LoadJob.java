package io.junction.service.write;

import static java.util.Objects.requireNonNull;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadMode;
import io.junction.contract.StatementError;
import io.junction.contract.Task;
import io.junction.engine.Scope;
import io.junction.ledger.dataset.Uploads;
import io.junction.protocol.EngineReport;
import io.junction.protocol.Plan;
import io.junction.service.gate.Gate;
import io.junction.service.load.LoadFiles;
import io.junction.service.load.LoadSql;
import io.junction.service.load.Loads;
import jakarta.inject.Inject;
import java.util.UUID;

/** Commits the data files of a staged file, or has Spark write its rows by a statement. */
final class LoadJob implements Job {
  /** Each is looked up in storage, and an attempt in its workflow's task must be short. */
  private static final int MAX_LOCAL_FILES = 64;

  private final Gate gate;
  private final Uploads uploads;
  private final Loads loads;
  private final LoadFiles files;
  private final WorkerWrites worker;
  private final SqlJob sql;

  @Inject
  LoadJob(
      Gate gate, Uploads uploads, Loads loads, LoadFiles files, WorkerWrites worker, SqlJob sql) {
    this.gate = gate;
    this.uploads = uploads;
    this.loads = loads;
    this.files = files;
    this.worker = worker;
    this.sql = sql;
  }

  @Override
  public Admissions.Result admit(Request request) {
    LoadMode mode = request.task(Task.Load.class).mode();
    Scope scope = scope(request);
    Plan plan = requireNonNull(scope.plan());
    // This spares reading the file. If the name is taken later, the engine refuses the write.
    if (mode == LoadMode.CREATE && !scope.datasets().isEmpty()) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          plan.target()
              + " exists already. Choose another name, or load into it with mode=append or mode=replace.");
    }
    boolean inWorker =
        request.subject().workspace().writesInWorker()
            && (mode == LoadMode.APPEND || mode == LoadMode.REPLACE);
    return new Admissions.Result.Write(plan.inWorker(inWorker));
  }

  @Override
  public String engine(Plan plan) {
    return sql.engine(plan);
  }

  @Override
  public EngineReport run(Run run) {
    UUID id = run.op().id();
    LoadFiles.Written written = files.claim(id).orElse(null);
    if (run.local() && (written == null || written.files() > MAX_LOCAL_FILES)) {
      return new EngineReport.NeedsEngine();
    }
    Scope scope = scope(run.request());
    if (written == null) {
      return sql.run(run, scope, loads.staged(id));
    }
    StatementError refusal = written.refusal();
    return refusal != null
        ? worker.reject(run, scope, refusal)
        : worker.load(run, scope, table -> files.files(id, written, run.op().target(), table));
  }

  private Scope scope(Request request) {
    String text = LoadSql.of(request.task(Task.Load.class), uploads.find(request.id()));
    return gate.admitLoad(request.subject(), request.id(), request.statement(), text);
  }
}
