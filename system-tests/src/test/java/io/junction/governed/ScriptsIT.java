package io.junction.governed;

import static io.junction.contract.StatementRequest.script;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.junction.client.HistoryFilter;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.SideBySide;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Many statements in one request, which land all or not at all. */
@SideBySide
class ScriptsIT extends Governed {
  private static final String TRANSFER = "UPDATE a SET n = n - 10; UPDATE b SET n = n + 10";

  @BeforeEach
  void createTables() {
    lake.ok("BEGIN; CREATE TABLE a AS SELECT 100 n; CREATE TABLE b AS SELECT 0 n; COMMIT");
    // The answer does not wait for the private metadata files to be deleted.
    await()
        .untilAsserted(
            () ->
                assertThat(lake.inspector().files())
                    .noneMatch(file -> file.toString().contains("staged-")));
  }

  @Test
  void aScriptIsOneOperationWithOneKeyOneCountAndOneUndo() {
    StatementRequest transfer =
        script(
                """
                UPDATE a SET n = n - :n; -- a comment; with a semicolon
                INSERT INTO b SELECT 100 - n FROM a;
                UPDATE b SET n = n + 1 WHERE n = 0;
                SELECT sum(n), ';' FROM b;
                """)
            .withParameters(Map.of("n", 30));

    Statement done = lake.client().run(transfer, "k").orThrow();

    soft.assertThat(done.verb()).isEqualTo("TRANSACTION");
    soft.assertThat(done.affectedRows()).isEqualTo(new AffectedRows(1, 2, 0));
    soft.assertThat(done.statements())
        .map(Statement.Part::verb)
        .containsExactly("UPDATE", "INSERT", "UPDATE", "SELECT");
    soft.assertThat(done.tables())
        .map(Statement.Table::table, Statement.Table::snapshotId, Statement.Table::affectedRows)
        .containsExactlyInAnyOrder(
            tuple("main.default.a", head("a"), new AffectedRows(0, 1, 0)),
            tuple("main.default.b", head("b"), new AffectedRows(1, 1, 0)));
    soft.assertThat(lake.client().rows(done).toList()).hasToString("[[\"31\", \";\"]]");
    soft.assertThat(lake.client().run(transfer, "k"))
        .returns(done.id(), Statement::id)
        .returns(true, Statement::replayed);
    stored("a").containsExactly("70");
    stored("b").containsExactlyInAnyOrder("1", "30");
    for (String table : List.of("a", "b")) {
      soft.assertThat(lake.client().history(HistoryFilter.ALL.withTable(table)))
          .map(Statement::id)
          .hasSize(2)
          .startsWith(done.id());
    }

    lake.client().undo(done.id()).orThrow();
    stored("a").containsExactly("100");
    stored("b").containsExactly("0");
    lake.assertInvariants();
  }

  @Test
  void aScriptOfOneStatementIsThatStatementWithTheSameKey() {
    String sql = "INSERT INTO a VALUES (1);";

    Statement first = lake.client().run(script(sql), "k");

    assertThat(first.verb()).isEqualTo("INSERT");
    assertThat(lake.sql(sql, "k").id()).isEqualTo(first.id());
    stored("a").containsExactlyInAnyOrder("100", "1");
  }

  @Test
  void aMigrationLandsWholeOrLeavesNothing() {
    String migration =
        """
        CREATE SCHEMA s;
        CREATE TABLE s.c AS SELECT n + ? AS n FROM a;
        ALTER TABLE s.c ADD COLUMN note STRING;
        DROP TABLE a;
        ALTER TABLE b RENAME TO a;
        CREATE VIEW v AS SELECT * FROM a;
        INSERT INTO a SELECT c.n DIV ? + v.n FROM s.c, v
        """;
    List<Object> before = world();

    Statement failed = lake.client().run(script(migration).withParameters(List.of(2, 0)), "k");

    assertThat(failed.outcome()).isEqualTo(Outcome.ABORTED);
    soft.assertThat(failed.error().statement()).isEqualTo(7);
    soft.assertThat(failed.error().message()).startsWith("Statement 7: ");
    await().untilAsserted(() -> assertThat(world()).isEqualTo(before));
    answer("SHOW SCHEMAS").doesNotContain("s");

    lake.client().run(script(migration).withParameters(List.of(2, 2)), "k").orThrow();
    stored("s.c").containsExactly("102|NULL");
    answer("SELECT * FROM v").containsExactlyInAnyOrder("0", "51");
    refused(ErrorCode.UNRESOLVED_TABLE, "SELECT * FROM b");
    lake.assertInvariants();
  }

  @Test
  void theGateADryRunAndTheCapStopTheWhole() {
    grant("bo", "TABLE_WRITE_DATA", "main.default.a");
    grant("bo", "TABLE_READ_DATA", "main.default.b");
    List<Object> before = world();
    int entries = lake.inspector().entries().size();
    String first = "INSERT INTO a VALUES (1); ";

    refused(ErrorCode.VERB_NOT_ALLOWED, TRANSFER).contains("script");
    refusedScript(ErrorCode.PLAN_FAILED, first + "UPDAT b");
    refusedScript(ErrorCode.VERB_NOT_ALLOWED, first + "SET x = 1");
    refusedScript(ErrorCode.UNRESOLVED_TABLE, first + "DELETE FROM missing");
    refusedScript(ErrorCode.TOO_LARGE, first.repeat(1001));
    refusedScript(
        ErrorCode.TOO_LARGE,
        IntStream.range(0, 101)
            .mapToObj("CREATE TABLE t%d (n INT);"::formatted)
            .collect(joining()));
    refused(
            ErrorCode.NOT_AUTHORIZED,
            "b",
            () -> as("bo").run(script(first + "DELETE FROM b"), null))
        .startsWith("Statement 2: ");
    soft.assertThat(lake.inspector().entries()).as("nothing ran").hasSize(entries);

    Statement dry = lake.client().run(script(TRANSFER).withDryRun(true), null).orThrow();
    soft.assertThat(dry.affectedRows()).isEqualTo(new AffectedRows(0, 2, 0));
    Statement capped = lake.client().run(script(TRANSFER).withMaxAffectedRows(1L), null);
    soft.assertThat(capped.error()).extracting("code").isEqualTo(ErrorCode.TOO_MANY_ROWS);
    await().untilAsserted(() -> assertThat(world()).isEqualTo(before));
  }

  @Test
  void halfAScriptIsNeverSeenAndACancelDiscardsIt() {
    Fault held = lake.faceFaults().once(Match.commit("b"), FaultAction.holdRequest());
    Statement running = lake.start("BEGIN ATOMIC " + TRANSFER + "; END");
    held.awaitFired();

    answer("SELECT * FROM a").containsExactly("100");
    lake.client().cancel(running.id());
    held.release();

    assertThat(lake.await(running).state()).isEqualTo(State.CANCELLED);
    stored("a").containsExactly("100");
    stored("b").containsExactly("0");
    // The statement on b was interrupted, and may leave a file, as a lone write may.
    await().untilAsserted(() -> assertThat(DataFiles.of(lake, "a")).hasSize(1));
  }

  @Test
  void theTimeoutIsForTheWhole() {
    lake.faceFaults().always(Match.commit("b"), FaultAction.holdRequest());

    Statement late = lake.client().run(script(TRANSFER).withTimeout(Duration.ofSeconds(4)), null);

    assertThat(late.error().code()).isEqualTo(ErrorCode.TIMEOUT);
    stored("a").containsExactly("100");
  }

  @Test
  void aScriptThatAnotherEngineOvertakesRunsAgain() {
    Fault held = lake.faceFaults().once(Match.commit("b"), FaultAction.holdRequest());
    StatementRequest request =
        script("UPDATE a SET n = 1; INSERT OVERWRITE b SELECT 7 + count(*) FROM a");
    Statement running = lake.client().start(request, "k", Duration.ZERO);
    held.awaitFired();

    lake.catalog(lake.token())
        .loadTable(TableIdentifier.of("default", "a"))
        .newDelete()
        .deleteFromRowFilter(Expressions.alwaysTrue())
        .commit();
    held.release();

    soft.assertThat(lake.await(running).orThrow().statements()).hasSize(2);
    stored("a").isEmpty();
    stored("b").containsExactly("7");
    lake.assertInvariants();
  }

  private void refusedScript(ErrorCode code, String sql) {
    refused(code, code.code(), () -> lake.client().run(script(sql), null));
  }

  private long head(String table) {
    return lake.inspector().table(table).currentSnapshot().snapshotId();
  }
}
