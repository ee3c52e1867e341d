package io.junction.service.write;

import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Subject;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Transactions;
import io.junction.protocol.EngineReport;
import io.junction.protocol.Plan;
import io.junction.service.gate.ScriptGate;
import io.junction.sql.facts.Script;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A script or an open transaction. Its attempt lands what its statements have staged. */
final class TransactionJob implements Job {
  private final Scripts scripts;
  private final ScriptGate gate;
  private final SqlJob sql;
  private final Transactions transactions;
  private final Attempts attempts;
  private final Landing landing;

  @Inject
  TransactionJob(
      Scripts scripts,
      ScriptGate gate,
      SqlJob sql,
      Transactions transactions,
      Attempts attempts,
      Landing landing) {
    this.scripts = scripts;
    this.gate = gate;
    this.sql = sql;
    this.transactions = transactions;
    this.attempts = attempts;
    this.landing = landing;
  }

  @Override
  public Admissions.Result admit(Request request) {
    StatementRequest statement = request.statement();
    if (statement.task() instanceof Task.Begin begin) {
      Optional.ofNullable(begin.name()).ifPresent(name -> checkName(request.subject(), name));
      return new Admissions.Result.Write(Plan.ofTransaction(Statement.TRANSACTION, List.of()));
    }
    Script script = scripts.split(statement);
    if (script.statements().size() == 1 && !script.explicit()) {
      return sql.admit(request);
    }
    Scripts.Cut cut = scripts.cut(statement, script);
    return new Admissions.Result.Write(
        gate.admit(
            request.subject(),
            request.id(),
            statement.transaction(),
            cut.statements(),
            cut.starts(),
            cut.commands()));
  }

  /** Works on a thread of its own, since a hundred tables take longer than a heartbeat. */
  @Override
  public EngineReport run(Run run) {
    Caller.Attempt attempt = attempts.bindLocal(run.claim(), run.request().subject()).orElse(null);
    if (attempt == null) {
      return Verdicts.revoked();
    }
    return JobThread.start("landing", () -> landing.land(attempt)).await(run.wanted());
  }

  /** Each of its statements has its own. */
  @Override
  public @Nullable String engine(Plan plan) {
    return null;
  }

  private void checkName(Subject subject, String name) {
    if (!name.matches("[\\p{L}\\p{N}_][\\p{L}\\p{N}_.:-]{0,127}")
        || Transactions.asId(name).isPresent()) {
      throw JunctionException.invalid(
          "A transaction's \"name\" is 1 to 128 letters, digits, '_', '.', ':' and '-'. It starts with a letter, digit or '_', and is not a UUID.");
    } else if (transactions
        .find(subject.workspace().id(), name)
        .filter(other -> other.outcome() == Outcome.OPEN)
        .isPresent()) {
      throw Transactions.nameTaken(name);
    }
  }
}
