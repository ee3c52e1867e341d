package io.junction.governed;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.client.JunctionClient;
import io.junction.contract.ErrorCode;
import io.junction.contract.MaintenanceReport;
import io.junction.contract.MaintenanceTask;
import io.junction.contract.RowsRequest;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.SideBySide;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

/** The past of a table that has been compacted, trimmed and cleaned. */
@SideBySide
class RetentionIT extends Governed {

  @Test
  void thePastIsWithinReachForTheRetentionAndNotBeyond() {
    lake.setMaintenance(false);
    lake.setRetention(Duration.ofDays(7));
    JunctionClient client = lake.client();
    Statement create = lake.ok("CREATE TABLE t AS SELECT 1 id, 0 v");
    Statement insert = lake.ok("INSERT INTO t VALUES (2, 0)");
    Instant then = Instant.ofEpochMilli(table().currentSnapshot().timestampMillis());
    Statement update = lake.ok("UPDATE t SET v = 1 WHERE id = 1");
    Statement script =
        succeeded(
            client,
            StatementRequest.script("INSERT INTO t VALUES (3, 0); INSERT INTO t VALUES (4, 0)"));
    runs("INSERT INTO t VALUES (5, 0)", "ALTER TABLE t ADD COLUMN w INT");
    table().manageSnapshots().createTag("first", create.snapshotId()).commit();
    UUID compaction = maintain(MaintenanceTask.COMPACT).operationId();
    client.transactions().begin("reader");
    StatementRequest count = StatementRequest.of("SELECT count(*) FROM t").inTransaction("reader");
    answer(client, count).containsExactly("5");
    runs("INSERT INTO t VALUES (6, 0, 0)");
    fillTheCap();

    UUID trim = maintain(MaintenanceTask.TRIM).operationId();
    assertThat(table().snapshot(insert.snapshotId())).isNull();
    answer(client, count).containsExactly("5");
    client.transactions().rollback("reader");
    maintain(MaintenanceTask.CLEAN);

    for (String earlier :
        List.of(
            "t VERSION AS OF " + insert.snapshotId(),
            "t TIMESTAMP AS OF '" + then + "'",
            "default.t.snapshot_id_" + insert.snapshotId(),
            "default.t.at_timestamp_" + then.toEpochMilli())) {
      answer("SELECT * FROM " + earlier).containsExactlyInAnyOrder("1|0", "2|0");
    }
    answer("SELECT count(*) FROM default.t.files VERSION AS OF " + insert.snapshotId())
        .containsExactly("2");
    answer("SELECT id FROM t EXCEPT SELECT id FROM t VERSION AS OF " + script.snapshotId())
        .containsExactlyInAnyOrder("5", "6");
    RowsRequest page = RowsRequest.ALL.atSnapshot(insert.snapshotId());
    soft.assertThat(client.tables().rows("t", page).rows()).hasSize(2);
    soft.assertThat(changes(update.id())).isEqualTo(2);
    soft.assertThat(changes(compaction)).isZero();
    for (UUID upkeep : List.of(compaction, trim)) {
      refused(ErrorCode.INVALID_REQUEST, "upkeep", () -> client.undo(upkeep)).contains("is upkeep");
    }

    client.undo(script.id()).orThrow();
    client.undo(update.id()).orThrow();
    answer("SELECT id, v FROM t").containsExactlyInAnyOrder("1|0", "2|0", "5|0", "6|0");
    client.restore("t", update.snapshotId()).orThrow();
    answer("SELECT id, v FROM t").containsExactlyInAnyOrder("1|1", "2|0");
    client.restore("t", then).orThrow();
    runs("INSERT INTO t SELECT id + 10, v, 0 FROM t VERSION AS OF " + update.snapshotId());
    answer("SELECT id, v FROM t").containsExactlyInAnyOrder("1|0", "2|0", "11|1", "12|0");

    lake.setRetention(Duration.ZERO);
    maintain(MaintenanceTask.TRIM);
    Instant oldest = Instant.ofEpochMilli(table().currentSnapshot().timestampMillis());
    String[] reach = {"retention is 0 seconds", "within reach is " + oldest};
    answer("SELECT * FROM t VERSION AS OF 'first'").containsExactly("1|0");
    fails("SELECT * FROM t VERSION AS OF " + insert.snapshotId()).contains(reach);
    fails("SELECT * FROM t TIMESTAMP AS OF '" + then + "'").contains(reach);
    fails("SELECT * FROM default.t.files VERSION AS OF " + insert.snapshotId()).contains(reach);
    refused(ErrorCode.CONFLICT, "undo", () -> client.undo(insert.id())).contains(reach);
    refused(ErrorCode.CONFLICT, "changes", () -> changes(insert.id())).contains(reach);
    refused(ErrorCode.NOT_FOUND, "by id", () -> client.restore("t", insert.snapshotId()))
        .contains(reach);
    refused(ErrorCode.INVALID_REQUEST, "by time", () -> client.restore("t", then)).contains(reach);
  }

  private MaintenanceReport maintain(MaintenanceTask task) {
    return lake.client().tables().maintain("t", task).orThrow().maintenance().get(0);
  }

  private int changes(UUID id) {
    return lake.client().changes(id, null).mapToInt(page -> page.rows().size()).sum();
  }

  /** Another engine adds as many empty snapshots as the metadata holds, in one commit. */
  private void fillTheCap() {
    Transaction many = table().newTransaction();
    for (int i = 0; i < 1_000; i++) {
      many.newFastAppend().commit();
    }
    many.commitTransaction();
  }

  private Table table() {
    return lake.catalog(lake.token()).loadTable(TableIdentifier.of("default", "t"));
  }
}
