package io.junction.governed;

import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.SideBySide;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In format version 3 the rows that an undo brings back are the rows that they were. */
@SideBySide
class UndoRowIdsIT extends Governed {
  @ParameterizedTest
  @ValueSource(strings = {"'write.update.mode' = 'copy-on-write'", CountsIT.MERGE_ON_READ})
  void everyRowKeepsItsId(String modes) {
    lake.ok(
        "CREATE TABLE t PARTITIONED BY (days(ts)) TBLPROPERTIES ('format-version' = '3', 'commit.manifest.min-count-to-merge' = '2', "
            + modes
            + ") AS SELECT id, 0 v, TIMESTAMP '2024-03-06' ts FROM range(0, 2, 1, 1)");
    Statement undo = null;
    for (String write :
        List.of(
            "DELETE FROM t WHERE id = 0",
            "MERGE INTO t USING (SELECT id FROM range(1, 3)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = 2 WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)",
            "INSERT OVERWRITE t VALUES (7, 7, NULL)",
            "UPDATE t SET v = 1 WHERE id = 1")) {
      undo = undone(lake.ok(write));
      assertRows("after undoing " + write, "0|0|0", "1|1|0");
    }

    undone(undo);
    assertRows("after undoing the undo", "0|0|0", "1|1|1");
    // This merges the manifests that hold the kept ids with those of a new row.
    lake.ok("INSERT INTO t (id, v) VALUES (5, 5)");
    soft.assertThat(lake.rows("t", "least(_row_id, 2), id"))
        .containsExactlyInAnyOrder("0|0", "1|1", "2|5");
    lake.assertInvariants();
  }

  private void assertRows(String when, String... rows) {
    soft.assertThat(lake.rows("t", "_row_id, id, v")).as(when).containsExactlyInAnyOrder(rows);
  }

  private Statement undone(Statement write) {
    return succeeded(lake.client(), StatementRequest.undo(write.id()));
  }
}
