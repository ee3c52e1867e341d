package io.junction.governed;

import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The changes of a write, undo by rows and of definitions, and restore. */
@SideBySide
class PastIT extends Governed {
  private static final String TYPES =
      """
      id, 0 v, double('NaN') nan, double('-0.0') zero, 0.1F f, 1.50 d, X'FF00' bin, DATE'0001-01-01' day,
      TIMESTAMP'1969-12-31 23:59:58.5' ts, TIMESTAMP_NTZ'2026-01-31 10:00:00' ntz, array(1L, NULL) list,
      map('k', array('😀')) names, map(1, true) flags, IF(id = 1, NULL, named_struct('x', 7)) s
      """;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'format-version' = '2'",
        "'format-version' = '3', " + CountsIT.MERGE_ON_READ,
        "'format-version' = '3', 'write.format.default' = 'avro'",
        "'format-version' = '3', 'write.format.default' = 'orc'"
      })
  void anUpdateIsShownAndUndoneAfterAnotherOfItsFile(String properties) {
    String variant =
        properties.contains("merge-on-read") ? ", parse_json('{\"a\":[1,\"b\",null]}') j" : "";
    lake.ok(
        "CREATE TABLE t PARTITIONED BY (day) TBLPROPERTIES (%s) AS SELECT %s FROM range(0, 4, 1, 1)"
            .formatted(properties, TYPES + variant));
    List<String> before = selected("SELECT 'delete', * FROM t WHERE id < 2");
    Statement first = lake.ok("UPDATE t SET v = 1 WHERE id < 2");
    List<String> after = selected("SELECT 'insert', * FROM t WHERE id < 2");
    Statement second = lake.ok("UPDATE t SET v = 2 WHERE id = 2");

    soft.assertThat(changes(first, null))
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(before.stream(), after.stream()).toList());
    soft.assertThat(undone(first).affectedRows()).isEqualTo(new AffectedRows(0, 2, 0));

    soft.assertThat(selected("SELECT 'delete', * FROM t WHERE id < 2"))
        .containsExactlyInAnyOrderElementsOf(before);
    soft.assertThat(lake.rows("t", "id, v")).containsExactlyInAnyOrder("0|0", "1|0", "2|2", "3|0");
    Statement same = lake.ok("DELETE FROM t WHERE id = 2");
    refused(ErrorCode.UNDO_CONFLICT, "the same row", () -> lake.client().undo(second.id()))
        .contains(same.id().toString());
    lake.assertInvariants();
  }

  @Test
  void changesArePagedAndNeedTheRightToRead() {
    Statement create = lake.ok("CREATE TABLE t AS SELECT id FROM range(1500)");
    grant("bo", "TABLE_WRITE_DATA", "main.default.t");
    Statement insert = succeeded(as("bo"), StatementRequest.of("INSERT INTO t VALUES (-1)"));

    soft.assertThat(lake.client().changes(create.id(), "t").map(page -> page.rows().size()))
        .containsExactly(1000, 500);
    soft.assertThat(lake.outside().cli("changes", insert.id().toString()).out())
        .contains("_change", "insert", "-1", "(1 row)");
    refused(ErrorCode.NOT_READABLE, "a writer", () -> as("bo").changes(insert.id(), null).close());
    refused(
        ErrorCode.NOT_FOUND, "another's write", () -> as("bo").changes(create.id(), null).close());
  }

  @Test
  void aRestoreIsAWriteLikeAnyOther() {
    Statement create = lake.ok("CREATE TABLE t AS SELECT id FROM range(0, 3, 1, 1)");
    Statement delete = lake.ok("DELETE FROM t WHERE id = 0");
    lake.ok("INSERT INTO t VALUES (9)");
    StatementRequest request = StatementRequest.restore("t", create.snapshotId());

    List<Object> world = world();
    soft.assertThat(lake.client().run(request.withDryRun(true), null).affectedRows())
        .isEqualTo(new AffectedRows(1, 0, 1));
    soft.assertThat(lake.client().run(request.withMaxAffectedRows(1L), null).state())
        .isEqualTo(State.FAILED);
    refused(ErrorCode.NOT_FOUND, "no such snapshot", () -> lake.client().restore("t", 1));
    refused(ErrorCode.INVALID_REQUEST, "too early", () -> lake.client().restore("t", Instant.EPOCH))
        .contains("oldest");
    for (String body :
        List.of(
            "{}", "{\"snapshot_id\": 1, \"at\": \"2026-01-31T10:00:00Z\"}", "{\"at\": \"noon\"}")) {
      soft.assertThat(lake.outside().post("/v1/tables/t/restore", body).status())
          .as(body)
          .isEqualTo(400);
    }
    soft.assertThat(world()).isEqualTo(world);

    Statement restore = lake.client().run(request, "k").orThrow();
    soft.assertThat(lake.client().run(request, "k").id()).isEqualTo(restore.id());
    stored("t").containsExactlyInAnyOrder("0", "1", "2");
    undone(restore);
    stored("t").containsExactlyInAnyOrder("1", "2", "9");
    Outside.Exit cli =
        lake.outside().cli("restore", "t", "--at", String.valueOf(delete.closedAt()));
    soft.assertThat(cli.out()).as(cli.err()).contains("RESTORE committed: 1 row deleted");
    stored("t").containsExactlyInAnyOrder("1", "2");
    lake.assertInvariants();
  }

  @Test
  void definitionsGoBack() {
    lake.ok("CREATE TABLE t PARTITIONED BY (p) AS SELECT 1 id, 'x' a, 7 p");
    grant("bo", "TABLE_ALTER", "main.default.t");
    Statement drop = succeeded(as("bo"), StatementRequest.of("ALTER TABLE t DROP COLUMN a"));
    Statement insert = lake.ok("INSERT INTO t VALUES (2, 8)");
    Statement replace =
        lake.ok("CREATE OR REPLACE TABLE t PARTITIONED BY (p) AS SELECT 3 id, 'p' p");
    Statement rename = lake.ok("ALTER TABLE t RENAME TO u");

    soft.assertThat(changes(replace, null))
        .containsExactlyInAnyOrder(
            "[\"delete\", 1, null, 7]", "[\"delete\", 2, null, 8]", "[\"insert\", 3, \"p\", null]");
    refused(ErrorCode.UNDO_CONFLICT, "replaced", () -> lake.client().undo(insert.id()))
        .contains(replace.id().toString());
    refused(ErrorCode.CONFLICT, "replaced", () -> lake.client().restore("u", insert.snapshotId()));
    undone(rename);
    undone(replace);
    succeeded(as("bo"), StatementRequest.undo(drop.id()));

    answer("SELECT * FROM t WHERE p > 6").containsExactlyInAnyOrder("1|x|7", "2|null|8");
    runs("UPDATE t SET a = 'y' WHERE p = 8");
    stored("t").containsExactlyInAnyOrder("1|x|7", "2|y|8");
    lake.assertInvariants();
  }

  @Test
  void aTransactionIsShownAndUndoneAsAWhole() {
    runs(
        "CREATE TABLE a AS SELECT 1 id, 'x' c",
        "CREATE TABLE b AS SELECT 1 id",
        "CREATE VIEW v AS SELECT 1 id");
    Statement open = lake.client().transactions().begin("t");
    String script =
        """
        UPDATE a SET id = 2; ALTER TABLE a DROP COLUMN c; INSERT INTO a VALUES (3);
        INSERT INTO b VALUES (2); DROP TABLE b; ALTER TABLE a RENAME TO b;
        CREATE SCHEMA s; CREATE TABLE s.n AS SELECT 5 id; CREATE OR REPLACE VIEW v AS SELECT 2 id
        """;
    Statement part = succeeded(lake.client(), StatementRequest.script(script).inTransaction("t"));
    List<String> expected = List.of("[\"delete\", 1]", "[\"insert\", 2]", "[\"insert\", 3]");
    soft.assertThat(changes(open, "b")).containsExactlyInAnyOrderElementsOf(expected);
    soft.assertThat(changes(open, "s.n")).containsExactly("[\"insert\", 5]");
    refused(ErrorCode.INVALID_REQUEST, "no table", () -> changes(open, null)).contains("3 tables");
    refused(
            ErrorCode.INVALID_REQUEST,
            "inside",
            () -> lake.client().run(StatementRequest.undo(part.id()).inTransaction("t"), null))
        .contains("inside a transaction");
    lake.client().transactions().commit("t").orThrow();
    soft.assertThat(changes(open, "b")).containsExactlyInAnyOrderElementsOf(expected);

    refused(ErrorCode.INVALID_REQUEST, "a part", () -> lake.client().undo(part.id()))
        .contains(open.id().toString());
    Statement later = lake.ok("INSERT INTO s.n VALUES (6)");
    refused(ErrorCode.UNDO_CONFLICT, "written since", () -> lake.client().undo(open.id()))
        .contains(later.id().toString());
    undone(later);
    runs("CREATE VIEW a AS SELECT 1 id");
    refused(ErrorCode.UNDO_CONFLICT, "a name", () -> lake.client().undo(open.id()))
        .contains("main.default.a");
    runs("DROP VIEW a");
    soft.assertThat(
            lake.client()
                .run(StatementRequest.undo(open.id()).withDryRun(true), null)
                .affectedRows())
        .isEqualTo(new AffectedRows(0, 1, 2));

    Statement undo = undone(open);
    stored("a").containsExactly("1|x");
    stored("b").containsExactly("1");
    answer("SELECT * FROM v").containsExactly("1");
    soft.assertThat(lake.client().tables().describe("a").provenance().writes().get(0).toString())
        .contains(
            undo.id().toString(), "" + lake.inspector().table("a").currentSnapshot().snapshotId());
    answer("SHOW SCHEMAS").doesNotContain("s");
    refused(ErrorCode.UNDO_CONFLICT, "twice", () -> lake.client().undo(open.id()))
        .contains(undo.id().toString());

    undone(undo);
    stored("b").containsExactlyInAnyOrder("2", "3");
    answer("SELECT * FROM s.n UNION ALL SELECT * FROM v").containsExactlyInAnyOrder("5", "2");
    lake.assertInvariants();
  }

  @Test
  void aScratchTableDoesNotBlockTheUndoOfItsScript() {
    String script =
        "CREATE TABLE s AS SELECT 1 id; CREATE TABLE t AS SELECT * FROM s; DROP TABLE s";
    Statement write = succeeded(lake.client(), StatementRequest.script(script));
    lake.ok("CREATE TABLE s AS SELECT 2 id");

    undone(write);

    answer("SHOW TABLES").singleElement().asString().contains("|s");
    stored("s").containsExactly("2");
    lake.assertInvariants();
  }

  private List<String> selected(String sql) {
    return lake.client().rows(lake.ok(sql)).map(List::toString).toList();
  }

  private List<String> changes(Statement write, @Nullable String table) {
    return lake.client()
        .changes(write.id(), table)
        .flatMap(page -> page.rows().stream())
        .map(List::toString)
        .toList();
  }

  private Statement undone(Statement write) {
    return succeeded(lake.client(), StatementRequest.undo(write.id()));
  }
}
