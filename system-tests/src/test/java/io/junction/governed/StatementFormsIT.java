package io.junction.governed;

import io.junction.client.HistoryFilter;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.SideBySide;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** REPLACE TABLE, CREATE TABLE LIKE, DROP SCHEMA CASCADE and the multi-table INSERT. */
@SideBySide
class StatementFormsIT extends Governed {
  private static final Schema NOTES =
      new Schema(Types.NestedField.optional(1, "note", Types.StringType.get()));

  @Test
  void aReplaceKeepsTheTableAndIsCountedCappedAndUndone() {
    Statement created =
        lake.ok("CREATE OR REPLACE TABLE t PARTITIONED BY (p) AS SELECT id, 1 AS p FROM range(3)");
    grant("bo", "TABLE_READ_DATA", "main.default.t");
    grant("bo", "TABLE_WRITE_DATA", "main.default.t");
    StatementRequest replace =
        StatementRequest.of(
            "CREATE OR REPLACE TABLE t PARTITIONED BY (p) AS SELECT 'x' AS p, sum(id) AS n FROM t");
    AffectedRows counts = new AffectedRows(1, 0, 3);
    List<Object> before = world();

    refused(ErrorCode.NOT_AUTHORIZED, as("bo"), replace.sql()).contains("TABLE_ALTER");
    refused(ErrorCode.UNRESOLVED_TABLE, "REPLACE TABLE missing (id INT)");
    Statement dry = succeeded(lake.client(), replace.withDryRun(true));
    Statement capped = lake.client().run(replace.withMaxAffectedRows(3L), null);
    soft.assertThat(dry.affectedRows()).isEqualTo(counts);
    soft.assertThat(capped.error().code()).isEqualTo(ErrorCode.TOO_MANY_ROWS);
    soft.assertThat(world()).isEqualTo(before);

    Statement replaced = succeeded(lake.client(), replace);
    soft.assertThat(replaced.affectedRows()).isEqualTo(counts);
    soft.assertThat(history("t")).contains("REPLACE TABLE AS SELECT", "CREATE TABLE AS SELECT");
    answer(as("bo"), "SELECT * FROM t").containsExactly("x|3");
    answer("SELECT sum(id) FROM t VERSION AS OF " + created.snapshotId()).containsExactly("3");

    succeeded(lake.client(), StatementRequest.undo(replaced.id()));
    answer("SELECT * FROM t WHERE p = 1").containsExactlyInAnyOrder("0|1", "1|1", "2|1");

    runs(
        "BEGIN; REPLACE TABLE t (p STRING) PARTITIONED BY (p); INSERT INTO t VALUES ('y'); COMMIT");
    stored("t").containsExactly("y");
    lake.assertInvariants();
  }

  @Test
  void aReplaceThatAnotherEngineOvertakesRunsAgain() {
    lake.ok("CREATE TABLE t AS SELECT 1 AS id");
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement replace = lake.start("REPLACE TABLE t AS SELECT count(id) AS n FROM t");
    held.awaitFired();

    lake.catalog(lake.token())
        .loadTable(TableIdentifier.of("default", "t"))
        .newDelete()
        .deleteFromRowFilter(Expressions.alwaysTrue())
        .commit();
    held.release();

    soft.assertThat(lake.await(replace).attempts()).isEqualTo(2);
    stored("t").containsExactly("0");
    lake.assertInvariants();
  }

  @Test
  void anotherEnginesReplaceIsUndone() {
    lake.ok("CREATE TABLE t PARTITIONED BY (p) AS SELECT 1 AS id, 'x' AS p");
    lake.catalog(lake.token())
        .buildTable(TableIdentifier.of("default", "t"), NOTES)
        .replaceTransaction()
        .commitTransaction();
    answer("SELECT note FROM t").isEmpty();

    Statement replace = lake.client().history(HistoryFilter.ALL).findFirst().orElseThrow();
    succeeded(lake.client(), StatementRequest.undo(replace.id()));
    answer("SELECT * FROM t WHERE p = 'x'").containsExactly("1|x");
    lake.assertInvariants();
  }

  @Test
  void cascadeSparesATableThatCameAfterItWasAccepted() {
    runs("CREATE SCHEMA s", "CREATE TABLE s.a (id INT)");
    Fault held = lake.faceFaults().once(Match.any(), FaultAction.holdRequest());
    Statement drop = lake.start("DROP SCHEMA s CASCADE");
    held.awaitFired();

    lake.catalog(lake.token()).createTable(TableIdentifier.of("s", "b"), NOTES);
    held.release();

    soft.assertThat(String.valueOf(lake.await(drop).error())).contains("main.s.b came or went");
    answer("SHOW TABLES IN s").hasSize(2);
  }

  @Test
  void likeNeedsOnlyToSeeItsSource() {
    runs(
        "CREATE SCHEMA hr",
        "CREATE TABLE hr.pay PARTITIONED BY (id) TBLPROPERTIES (team = 'hr') AS SELECT 1 AS id");
    grant("bo", "CATALOG_MANAGE_CONTENT", "main.default");
    String like = "CREATE TABLE IF NOT EXISTS main.default.t LIKE main.hr.pay";
    refused(ErrorCode.UNRESOLVED_TABLE, as("bo"), like);
    grant("bo", "TABLE_LIST", "main.hr.pay");

    runs(as("bo"), like, like);

    text("DESCRIBE t").isEqualTo(String.join("\n", lake.query("DESCRIBE hr.pay")));
    answer("SHOW TBLPROPERTIES t").contains("team|hr", "carbon.principal|bo");
    stored("t").isEmpty();
    lake.assertInvariants();
  }

  @Test
  void cascadeDropsAllOrNothingAndUndropBringsTheSchemaBack() {
    runs(
        "CREATE SCHEMA s",
        "CREATE TABLE s.a AS SELECT 1 AS id",
        "CREATE TABLE s.b (id INT)",
        "CREATE VIEW s.v AS SELECT 1");
    grant("bo", "CATALOG_MANAGE_CONTENT", "main.s");
    lake.client().tables().setReadOnly("s.b", true);
    refused(ErrorCode.WRITE_NOT_ENABLED, "DROP SCHEMA s CASCADE").contains("main.s.b");
    lake.client().tables().setReadOnly("s.b", false);
    fails("DROP SCHEMA s").contains("not empty");

    runs(as("bo"), "DROP SCHEMA s CASCADE");
    answer("SHOW SCHEMAS").containsExactly("default");
    refused(ErrorCode.NOT_AUTHORIZED, "no right to a schema", () -> as("bo").undrop("s.a"));

    succeeded(lake.client(), StatementRequest.undrop("s.a"));
    succeeded(as("bo"), StatementRequest.undrop("s.b"));
    answer(as("bo"), "SELECT * FROM s.a").containsExactly("1");
    soft.assertThat(history("s.a")).startsWith("UNDROP TABLE", "DROP SCHEMA CASCADE");

    runs("BEGIN; CREATE TABLE s.c (id INT); DROP SCHEMA s CASCADE; CREATE SCHEMA s; COMMIT");
    answer("SHOW TABLES IN s").isEmpty();
    lake.assertInvariants();
  }

  @Test
  void anInsertIntoSeveralTablesIsOneTransaction() {
    runs("CREATE TABLE a AS SELECT id FROM range(3)", "CREATE TABLE b (id BIGINT)");
    String insert = "FROM a INSERT OVERWRITE a SELECT id WHERE id = 2 INSERT INTO b SELECT %s";

    refused(ErrorCode.VERB_NOT_ALLOWED, insert.formatted("id INSERT INTO default.B SELECT id"))
        .contains("twice");
    fails(insert.formatted("1 DIV id")).contains("DIVIDE_BY_ZERO");
    StatementRequest dry = StatementRequest.of(insert.formatted("id")).withDryRun(true);
    soft.assertThat(succeeded(lake.client(), dry).affectedRows())
        .isEqualTo(new AffectedRows(4, 0, 3));
    stored("a").hasSize(3);

    Statement done = lake.ok(insert.formatted("id"));
    soft.assertThat(done.affectedRows()).isEqualTo(new AffectedRows(4, 0, 3));
    stored("a").containsExactly("2");
    stored("b").containsExactlyInAnyOrder("0", "1", "2");
    soft.assertThat(Swap.disagreements(lake)).isEmpty();
    lake.assertInvariants();
  }

  private List<String> history(String table) {
    return lake.client().history(HistoryFilter.ALL.withTable(table)).map(Statement::verb).toList();
  }
}
