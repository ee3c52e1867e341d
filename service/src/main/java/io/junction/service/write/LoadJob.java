package io.junction.service.write;

import static java.util.Objects.requireNonNull;

import io.junction.contract.Task;
import io.junction.engine.Scope;
import io.junction.ledger.dataset.Uploads;
import io.junction.protocol.EngineReport;
import io.junction.service.gate.Gate;
import io.junction.service.load.LoadSql;
import io.junction.service.load.Loads;
import jakarta.inject.Inject;

/** Writes the rows of a staged file, by a statement that reads them. */
final class LoadJob implements Job {
  private final Gate gate;
  private final Uploads uploads;
  private final Loads loads;
  private final SqlJob sql;

  @Inject
  LoadJob(Gate gate, Uploads uploads, Loads loads, SqlJob sql) {
    this.gate = gate;
    this.uploads = uploads;
    this.loads = loads;
    this.sql = sql;
  }

  @Override
  public Admissions.Result admit(Request request) {
    return new Admissions.Result.Write(requireNonNull(scope(request).plan()));
  }

  @Override
  public EngineReport run(Run run) {
    return sql.run(run, scope(run.request()), loads.staged(run.op().id()));
  }

  private Scope scope(Request request) {
    String text = LoadSql.of(request.task(Task.Load.class), uploads.find(request.id()));
    return gate.admitLoad(request.subject(), request.id(), request.statement(), text);
  }
}
