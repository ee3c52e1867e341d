package io.junction.governed;

import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.SideBySide;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Conditions that Iceberg, left to itself, reads otherwise than Spark. */
@SideBySide
class FiltersIT extends Governed {
  /** Creates a table {@code (id, a)} with each value in a file of its own, and ids from 0. */
  private void create(String table, String partitioning, String values) {
    runs(
        """
        CREATE TABLE %s %s TBLPROPERTIES ('write.distribution-mode' = 'none')
        AS SELECT /*+ REPARTITION_BY_RANGE(3, id) */ * FROM posexplode(array(%s)) AS v(id, a)"""
            .formatted(
                table,
                partitioning.isEmpty() ? "" : "PARTITIONED BY (" + partitioning + ")",
                values));
  }

  private void leaves(String table, String condition, String... ids) {
    runs("DELETE FROM " + table + " WHERE " + condition);
    soft.assertThat(lake.rows(table, "id")).as("%s", condition).containsExactlyInAnyOrder(ids);
  }

  @Test
  void nullMatchesNoComparison() {
    create("t", "a", "'a', 'b', NULL");
    // Spark adds IS NOT NULL to a lone comparison, and not to an OR.
    answer("SELECT id FROM t WHERE a <> 'a' OR a = 'z'").containsExactly("1");
    runs("INSERT INTO t REPLACE WHERE a <> 'a' VALUES (3, 'c')");
    soft.assertThat(lake.rows("t", "id")).containsExactlyInAnyOrder("0", "2", "3");
    leaves("t", "a < 'z'", "2");
    lake.assertInvariants();
  }

  @Test
  void truncatedPartitionsHideNoRow() {
    create("s", "truncate(2, a)", "'😀 hi', 'plain'");
    answer("SELECT id FROM s WHERE a LIKE '😀%'").containsExactly("0");
    leaves("s", "a NOT LIKE '😀%' AND a IS NOT NULL", "0");

    create("n", "truncate(10, a)", "25, 26");
    answer("SELECT id FROM n WHERE a >= -2147483648").containsExactlyInAnyOrder("0", "1");
    leaves("n", "(a <= -2147483648 OR a = 25) AND a IS NOT NULL", "1");
  }

  @Test
  void theZerosAreEqualAndNanIsGreatest() {
    create("t", "", "0D * -1, double('NaN')");
    answer("SELECT id FROM t WHERE a = 0").containsExactly("0");
    answer("SELECT id FROM t WHERE a > 0").containsExactly("1");
    leaves("t", "a < 0 AND a IS NOT NULL", "0", "1");
  }

  @Test
  void aTimestampInThePartitionBeforeItsOwnIsFound() {
    create("t", "days(a)", "TIMESTAMP '1960-05-01 00:00:00.999999'");
    answer("SELECT id FROM t WHERE a >= '1960-05-01'").containsExactly("0");
  }

  @Test
  void aNullStructStaysNullInItsFieldsPartition() {
    create("t", "a.c", "named_struct('c', 'x'), NULL");
    answer("SELECT * FROM t").containsExactlyInAnyOrder("0|{\"c\":\"x\"}", "1|null");
    leaves("t", "a IS NOT NULL", "1");
  }

  @Test
  void equalityOnAPartitionReadsNoDataFile() {
    create("t", "a", "'a', 'b', NULL");
    DataFiles.of(lake, "t").stream()
        .filter(file -> file.getParent().endsWith("a=b"))
        .forEach(DataFiles::spoil);
    fails("DELETE FROM t WHERE length(a) = 2").contains("SQL_ERROR");
    answer("SELECT id FROM t WHERE a < 'b'").containsExactly("0");

    Statement delete =
        succeeded(
            lake.client(),
            StatementRequest.of("DELETE FROM t WHERE a = ?").withParameters(List.of("b")));

    soft.assertThat(delete.outcome()).isEqualTo(Outcome.COMMITTED);
    soft.assertThat(lake.rows("t", "id")).containsExactlyInAnyOrder("0", "2");
  }
}
