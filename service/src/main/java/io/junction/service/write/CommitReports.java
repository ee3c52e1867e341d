package io.junction.service.write;

import io.junction.commit.CommitResult;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.protocol.EngineReport;

/** What an attempt that made its own commit reports of it. */
final class CommitReports {
  private CommitReports() {}

  static EngineReport of(CommitResult result) {
    if (result instanceof CommitResult.Landed) {
      return new EngineReport.Succeeded(0);
    } else if (result instanceof CommitResult.Conflict) {
      return Verdicts.overtaken();
    } else if (result instanceof CommitResult.Refused refused) {
      // The ledger has the reason for any other refusal.
      return refused.reason() instanceof JunctionException own ? rejected(own) : Verdicts.revoked();
    }
    return new EngineReport.Interrupted(
        Waiting.of(Waiting.Reason.CATALOG, "Its commit was forwarded."));
  }

  static EngineReport rejected(JunctionException reason) {
    return new EngineReport.Rejected(StatementError.of(reason.code(), reason.detail()));
  }

  static EngineReport cutShort() {
    return new EngineReport.Interrupted(
        Waiting.of(
            Waiting.Reason.CATALOG,
            "The catalog, the ledger or the storage failed during the attempt."));
  }
}
