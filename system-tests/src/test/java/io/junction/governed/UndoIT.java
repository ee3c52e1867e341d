package io.junction.governed;

import io.junction.client.HistoryFilter;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Tenancy;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import java.util.List;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SideBySide
class UndoIT extends Governed {

  @Test
  void laterWritesSurviveAndThoseInTheWayAreNamed() {
    Statement create = lake.ok("CREATE TABLE t AS SELECT id, 0 v FROM range(0, 3, 1, 1)");
    Statement delete = lake.ok("DELETE FROM t WHERE id = 0");
    Statement update = lake.ok("UPDATE t SET v = 1 WHERE id = 1");
    Statement insert = lake.ok("INSERT INTO t VALUES (9, 9)");
    refused(ErrorCode.UNDO_CONFLICT, "under an update", () -> lake.client().undo(create.id()))
        .contains(delete.id().toString(), update.id().toString())
        .doesNotContain(insert.id().toString());

    List<Object> before = world();
    StatementRequest request = StatementRequest.undo(update.id());
    soft.assertThat(lake.client().run(request.withDryRun(true), null).affectedRows())
        .isEqualTo(new AffectedRows(0, 1, 0));
    soft.assertThat(lake.client().run(request.withMaxAffectedRows(0L), null).state())
        .isEqualTo(State.FAILED);
    soft.assertThat(world()).isEqualTo(before);

    Statement first = lake.client().run(request, "undo-1");
    soft.assertThat(lake.client().run(request, "undo-1").id()).isEqualTo(first.id());
    soft.assertThat(first.undoes()).isEqualTo(update.id());
    stored("t").containsExactlyInAnyOrder("1|0", "2|0", "9|9");
    Outside.Exit cli = lake.outside().cli("undo", delete.id().toString());
    soft.assertThat(cli.out()).as(cli.err()).contains("UNDO committed: 1 row inserted");
    stored("t").containsExactlyInAnyOrder("0|0", "1|0", "2|0", "9|9");
    refused(ErrorCode.UNDO_CONFLICT, "a second time", () -> lake.client().undo(delete.id()));

    undone(undone(create));
    soft.assertThat(lake.inspector().snapshots("t")).hasSize(8);
    lake.assertInvariants();

    // Iceberg's own expiry deletes every file that an expired snapshot removed.
    lake.catalog(lake.token())
        .loadTable(TableIdentifier.of("default", "t"))
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .commit();
    stored("t").containsExactlyInAnyOrder("0|0", "1|0", "2|0", "9|9");
    refused(ErrorCode.CONFLICT, "expired", () -> lake.client().undo(insert.id()))
        .contains("expired");
  }

  @Test
  void aMoveOfARefIsRefusedAsThat() {
    Statement create = lake.ok("CREATE TABLE t AS SELECT 1 id");
    lake.catalog(lake.token())
        .loadTable(TableIdentifier.of("default", "t"))
        .manageSnapshots()
        .createTag("v1", create.snapshotId())
        .commit();
    Statement move =
        lake.client().history(HistoryFilter.ALL.withTable("t")).findFirst().orElseThrow();

    refused(ErrorCode.INVALID_REQUEST, "a move", () -> lake.client().undo(move.id()))
        .contains("only moved a branch or tag");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void rowsDeletedBeforeTheWriteStayDeleted(int formatVersion) {
    runs(
        "CREATE TABLE t PARTITIONED BY (p) TBLPROPERTIES ('format-version' = '%d', %s) AS SELECT id, int(id / 4) p FROM range(0, 8, 1, 1)"
            .formatted(formatVersion, CountsIT.MERGE_ON_READ));
    Statement first = lake.ok("DELETE FROM t WHERE id = 0");
    Statement second = lake.ok("UPDATE t SET id = 11 WHERE id = 1");
    lake.ok("DELETE FROM t WHERE id = 4");
    Statement truncate = lake.ok("TRUNCATE TABLE t");

    undone(truncate);
    soft.assertThat(lake.rows("t", "id")).containsExactlyInAnyOrder("11", "2", "3", "5", "6", "7");
    undone(second);
    soft.assertThat(lake.rows("t", "id")).containsExactlyInAnyOrder("1", "2", "3", "5", "6", "7");
    Statement undo = undone(first);
    soft.assertThat(lake.rows("t", "id"))
        .containsExactlyInAnyOrder("0", "1", "2", "3", "5", "6", "7");
    refused(ErrorCode.UNDO_CONFLICT, "a second time", () -> lake.client().undo(first.id()))
        .contains(undo.id().toString());
    undone(undo);
    soft.assertThat(lake.rows("t", "id")).containsExactlyInAnyOrder("1", "2", "3", "5", "6", "7");
    lake.assertInvariants();
  }

  @Test
  void anotherEnginesCommitOfTwoSnapshotsIsUndoneWholeEvenAfterAColumnWasWidened() {
    runs("CREATE TABLE t PARTITIONED BY (p) AS SELECT 1 id, 7 p");
    Transaction both =
        lake.catalog(lake.token()).loadTable(TableIdentifier.of("default", "t")).newTransaction();
    both.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    both.newAppend().commit();
    both.commitTransaction();
    runs("ALTER TABLE t ALTER COLUMN p TYPE BIGINT");

    undone(
        lake.client()
            .statementOf(lake.inspector().snapshots("t").get(1).snapshotId())
            .orElseThrow());

    answer("SELECT * FROM t WHERE p = 7").containsExactly("1|7");
  }

  @Test
  void aDeleteFileThatSpansFilesIsInTheWayOnlyOfThoseItNames() {
    Statement create =
        lake.ok(
            "CREATE TABLE t TBLPROPERTIES ('write.delete.granularity' = 'partition', "
                + CountsIT.MERGE_ON_READ
                + ") AS SELECT id FROM range(0, 4, 1, 2)");
    Statement insert = lake.ok("INSERT INTO t VALUES (9)");
    Statement delete = lake.ok("DELETE FROM t WHERE id % 2 = 0");

    refused(ErrorCode.UNDO_CONFLICT, "its files", () -> lake.client().undo(create.id()));
    undone(insert);
    undone(delete);

    stored("t").containsExactlyInAnyOrder("0", "1", "2", "3");
  }

  @Test
  void onlyAWriterUndoesAndOnlyRows() {
    Statement create = lake.ok("CREATE TABLE t (id INT)");
    grant("bo", "TABLE_WRITE_DATA", "main.default.t");
    Statement insert = succeeded(as("bo"), StatementRequest.of("INSERT INTO t VALUES (1)"));
    lake.client()
        .access()
        .revoke(new Tenancy.Grant("bo", "TABLE_WRITE_DATA", null, "main.default.t"));
    grant("bo", "TABLE_READ_DATA", "main.default.t");

    refused(ErrorCode.NOT_AUTHORIZED, "no longer a writer", () -> as("bo").undo(insert.id()));
    refused(ErrorCode.NOT_FOUND, "another's write", () -> as("cy").undo(insert.id()));
    refused(ErrorCode.INVALID_REQUEST, "no rows", () -> lake.client().undo(create.id()));
    Statement nothing = lake.ok("DELETE FROM t WHERE 1 = 0");
    refused(ErrorCode.CONFLICT, "no_op", () -> lake.client().undo(nothing.id()))
        .contains("nothing");
    stored("t").containsExactly("1");

    long snapshot = lake.inspector().snapshots("t").get(0).snapshotId();
    soft.assertThat(lake.client().statementOf(snapshot).map(Statement::id)).contains(insert.id());
    soft.assertThat(as("cy").statementOf(snapshot)).isEmpty();
    soft.assertThat(lake.outside().cli("history", "--snapshot", Long.toString(snapshot)).out())
        .contains("bo", "+1 ~0 -0", "INSERT INTO t VALUES (1)")
        .doesNotContain("CREATE");
  }

  private Statement undone(Statement write) {
    return succeeded(lake.client(), StatementRequest.undo(write.id()));
  }
}
