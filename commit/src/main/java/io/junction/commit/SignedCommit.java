package io.junction.commit;

import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.AffectedRows;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Intent;
import io.junction.ledger.operation.Intents;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** One table's commit, ready to be forwarded. */
public record SignedCommit(Dataset table, Commit commit, @Nullable AffectedRows rows) {
  UpstreamCommits.Update update() {
    return new UpstreamCommits.Update(table, commit.request());
  }

  Intents.Request request() {
    List<Long> ids = commit.snapshots().stream().map(Snapshot::snapshotId).toList();
    Intent intent =
        new Intent(
            table.id(),
            ids.isEmpty() ? null : ids.get(ids.size() - 1),
            ids.subList(0, Math.max(0, ids.size() - 1)),
            rows);
    return new Intents.Request(
        table,
        intent,
        ids.isEmpty() ? 0 : commit.snapshots().get(0).sequenceNumber(),
        commit.toJson(),
        commit.move().orElse(null));
  }
}
