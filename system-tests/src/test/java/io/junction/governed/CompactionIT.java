package io.junction.governed;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.MaintenanceReport;
import io.junction.contract.MaintenanceTask;
import io.junction.contract.StatementRequest;
import io.junction.lab.SideBySide;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The worker rewrites what Spark wrote, and Spark reads the result. */
@SideBySide
class CompactionIT extends Governed {
  @Test
  void sparkFindsTheSameRowsLineageAndOrder() {
    lake.ok(
        """
        CREATE TABLE t (id INT, p STRING, f FLOAT, d DECIMAL(38, 9), b BINARY, day DATE, ts TIMESTAMP,
          ntz TIMESTAMP_NTZ, s STRUCT<x: ARRAY<DOUBLE>, y: MAP<STRING, SMALLINT>>, v VARIANT, c CHAR(3))
        PARTITIONED BY (p) TBLPROPERTIES ('format-version' = '3', 'write.parquet.compression-codec' = 'gzip', %s)"""
            .formatted(CountsIT.MERGE_ON_READ),
        """
        INSERT INTO t SELECT id, if(id % 2 = 0, 'a/b', NULL), float('NaN'), -1.000000001, X'00FF', DATE '0001-01-01',
          TIMESTAMP '9999-12-31 23:59:59.999999', TIMESTAMP_NTZ '1582-10-10 00:00:00',
          struct(array(-0.0D, NULL), map('k', 1S)), parse_json('{"b": [1, 2.50, null], "a": "é"}'), 'x' FROM range(6)""",
        "INSERT INTO t (id, p) VALUES (9, 'a/b'), (8, NULL)",
        "UPDATE t SET f = 1 WHERE id IN (1, 2)",
        "DELETE FROM t WHERE id = 3",
        "ALTER TABLE t WRITE ORDERED BY id DESC");
    String everything =
        "SELECT _row_id, _last_updated_sequence_number, to_json(struct(*)) FROM t ORDER BY id";
    List<String> before = lake.query(everything);

    assertThat(compact().filesAdded()).isEqualTo(2);

    assertThat(lake.query(everything)).hasSize(7).isEqualTo(before);
    answer("SELECT id FROM t WHERE p = 'a/b' ORDER BY _pos").containsExactly("9", "4", "2", "0");
    answer("SELECT content, sort_order_id FROM default.t.files").containsExactly("0|1", "0|1");
    lake.assertInvariants();
  }

  @ParameterizedTest
  @ValueSource(strings = {"'write.update.mode' = 'copy-on-write'", CountsIT.MERGE_ON_READ})
  void itLandsAmongWritesToTheSameFilesAndFailsNone(String modes) {
    lake.ok("CREATE TABLE t (id INT, n INT) TBLPROPERTIES (" + modes + ")");
    Map<Integer, Integer> expected = new TreeMap<>();
    CompletableFuture<Void> writes =
        CompletableFuture.runAsync(
            () -> {
              for (int id = 0; id < 16; id += 2) {
                lake.ok(
                    "INSERT INTO t VALUES (%d, 0), (%d, 0)".formatted(id, id + 1),
                    "UPDATE t SET n = n + 1 WHERE id = 0",
                    "DELETE FROM t WHERE id = " + (id + 1));
                expected.put(id, 0);
                expected.merge(0, 1, Integer::sum);
              }
            });
    int landed = 0;
    while (!writes.isDone()) {
      landed += compact().filesAdded() > 0 ? 1 : 0;
    }
    writes.join();
    compact();

    assertThat(landed).isPositive();
    assertThat(lake.rows("t"))
        .containsExactlyInAnyOrderElementsOf(
            expected.entrySet().stream().map(row -> row.getKey() + "|" + row.getValue()).toList());
    assertThat(lake.inspector().table("t").currentSnapshot().summary())
        .containsEntry("total-data-files", "1")
        .containsEntry("total-delete-files", "0");
    lake.assertInvariants();
  }

  private MaintenanceReport compact() {
    return succeeded(lake.client(), StatementRequest.maintain("t", MaintenanceTask.COMPACT))
        .maintenance()
        .get(0);
  }
}
