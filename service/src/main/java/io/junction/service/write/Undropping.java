package io.junction.service.write;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.Store;
import io.junction.ledger.access.Secret;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.service.gate.Reversals;
import java.util.List;
import org.jdbi.v3.core.JdbiException;

/** The attempt of an undrop. It changes the index and marks itself landed in one transaction. */
final class Undropping {
  private final Store store;

  Undropping(Store store) {
    this.store = store;
  }

  EngineReport run(Operation op, Claim claim, Reversals.Undrop undrop) {
    Dataset table = undrop.table();
    try {
      return store
          .db()
          .transaction(
              h -> {
                // The bind locks the entry. No engine takes part, so nobody gets the credential.
                if (!store.attempts().bind(claim, Secret.mint(Secret.Kind.ATTEMPT), null, List.of())
                    || !store.ledger().lock(op.id()).mayCommit(claim.attempt())) {
                  return Verdicts.revoked();
                } else if (!table.id().equals(op.datasetId())
                    || !store.dropped().restore(table, undrop.schema())) {
                  throw new JunctionException(
                      ErrorCode.CONFLICT,
                      "The dropped table "
                          + op.target()
                          + " was restored, purged or followed by another meanwhile. Look at its history.");
                }
                store.intents().landInIndex(op.id());
                return new EngineReport.Succeeded(0);
              });
    } catch (JdbiException e) {
      throw Database.isDuplicate(e) ? Reversals.taken(table) : e;
    }
  }
}
