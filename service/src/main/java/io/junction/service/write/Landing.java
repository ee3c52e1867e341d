package io.junction.service.write;

import io.junction.commit.CommitResult;
import io.junction.commit.Publisher;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Need;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.StagedChanges;
import io.junction.ledger.operation.Transactions;
import io.junction.protocol.EngineReport;
import jakarta.inject.Inject;
import java.util.Optional;

/** The attempt of a transaction whose statements have all ended. */
final class Landing {
  private final Ledger ledger;
  private final Transactions transactions;
  private final Scripts scripts;
  private final StagedChanges staged;
  private final Datasets datasets;
  private final AccessEvents accessEvents;
  private final Publisher publisher;

  @Inject
  Landing(
      Ledger ledger,
      Transactions transactions,
      Scripts scripts,
      StagedChanges staged,
      Datasets datasets,
      AccessEvents accessEvents,
      Publisher publisher) {
    this.ledger = ledger;
    this.transactions = transactions;
    this.scripts = scripts;
    this.staged = staged;
    this.datasets = datasets;
    this.accessEvents = accessEvents;
    this.publisher = publisher;
  }

  EngineReport land(Caller.Attempt attempt) {
    Operation op = attempt.op();
    Transactions.Transaction transaction = transactions.get(op.id());
    // A script may have started over since this attempt was claimed. From now on that revokes it.
    if (!transactions.running(op).isEmpty()
        || (transaction.script() && !ranToItsEnd(transaction))) {
      return Verdicts.revoked();
    } else if (op.inTransaction() || staged.rowsOf(op).isEmpty()) {
      return new EngineReport.Succeeded(0);
    }
    accessEvents.atGate(attempt.rights(), op.id(), () -> requireAgain(attempt.rights(), op));

    CommitResult result = publisher.publish(attempt);
    if (result instanceof CommitResult.Landed) {
      return new EngineReport.Succeeded(0);
    } else if (result instanceof CommitResult.Unknown) {
      return new EngineReport.Interrupted(
          Waiting.of(Waiting.Reason.CATALOG, "Its commit was forwarded."));
    } else if (result instanceof CommitResult.Refused refused
        && refused.reason() instanceof JunctionException own) {
      if (!transaction.script() || own.code() != ErrorCode.CONFLICT) {
        return new EngineReport.Rejected(StatementError.of(own.code(), own.detail()));
      }
      ledger.apply(op.id(), new Event.Restarted(attempt.number()));
    }
    transactions.stopSharingTurns(op.id());
    // The ledger has the reason for any other refusal.
    return Verdicts.overtaken();
  }

  private boolean ranToItsEnd(Transactions.Transaction script) {
    return transactions
        .latest(script)
        .filter(last -> last.number() == scripts.cut(script.id()).statements().size())
        .filter(last -> ledger.get(last.id()).outcome() != Outcome.ABORTED)
        .isPresent();
  }

  private boolean requireAgain(Rights rights, Operation op) {
    for (Need need : transactions.needs(op.id())) {
      Optional<Dataset> readOnly = datasets.find(need.id()).filter(Dataset::readOnly);
      rights.require(need.privilege(), readOnly.isPresent() ? readOnly.get() : need);
    }
    return true;
  }
}
