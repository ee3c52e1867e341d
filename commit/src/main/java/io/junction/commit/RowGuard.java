package io.junction.commit;

import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.StatementError;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Operation;
import org.jspecify.annotations.Nullable;

/** Stops a commit before the fence, once its rows are known: for a dry run, or over its cap. */
public final class RowGuard {
  private final Attempts attempts;

  public RowGuard(Attempts attempts) {
    this.attempts = attempts;
  }

  /**
   * True if the commit must not go on. The attempt is then revoked, with the rows and the reason.
   */
  public boolean stops(Operation op, int attempt, @Nullable AffectedRows rows) {
    Long cap = op.rowCap();
    if (cap != null && (rows == null || rows.total() > cap)) {
      attempts.stop(op.id(), attempt, rows, tooMany(op, rows, cap));
      return true;
    } else if (op.dryRun()) {
      attempts.stop(op.id(), attempt, rows, null);
      return true;
    }
    return false;
  }

  private static StatementError tooMany(Operation op, @Nullable AffectedRows rows, long cap) {
    String why =
        rows == null
            ? "The rows that this write would change in %s cannot be counted exactly, and \"max_affected_rows\" is %s. Nothing was written."
                .formatted(op.target(), cap)
            : "This write would change %s of %s (%s inserted, %s updated, %s deleted), and \"max_affected_rows\" is %s. Nothing was written. Narrow the statement, or send it with a higher cap."
                .formatted(
                    rows.total() + (rows.total() == 1 ? " row" : " rows"),
                    op.target(),
                    rows.inserted(),
                    rows.updated(),
                    rows.deleted(),
                    cap);
    return StatementError.of(ErrorCode.TOO_MANY_ROWS, why);
  }
}
