package io.junction.writes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.client.JunctionClient;
import io.junction.client.Transaction;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Tenancy;
import io.junction.contract.Waiting;
import io.junction.lab.Alone;
import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Faults;
import io.junction.local.faults.Match;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** INSERTs and loads that run in the worker, while things around them fail or change. */
@SystemTest(workers = 2, restUpstream = true)
@Alone
class WorkerWritesIT {
  private static final String INSERT = "INSERT INTO t VALUES (1, 'a')";
  private static final LoadRequest APPEND = LoadRequest.of("t", LoadMode.APPEND);
  private static final LoadRequest REPLACE = LoadRequest.of("t", LoadMode.REPLACE);

  Lake lake;
  Faults upstream;

  @BeforeEach
  void createTable() {
    upstream = lake.upstreamFaults();
    lake.ok("CREATE TABLE t (id INT, name STRING)");
  }

  @Test
  void whateverTheUpstreamSaysEachLandsOnce() {
    List<FaultAction> lies =
        List.of(
            FaultAction.falsify(409),
            FaultAction.falsify(400),
            FaultAction.dropReply(),
            FaultAction.dropRequest(),
            FaultAction.pretendSuccess(),
            FaultAction.refuse(409));
    for (FaultAction lie : lies) {
      Fault onInsert = upstream.once(Match.commit(), lie);
      assertLanded(lake.sql(INSERT), 1, 0);
      assertThat(onInsert.timesFired()).isEqualTo(1);
    }
    assertThat(lake.rows("t")).hasSameSizeAs(lies);

    long rows = lies.size();
    for (FaultAction lie : lies) {
      Fault onReplace = upstream.once(Match.commit(), lie);
      assertLanded(load(REPLACE, "2,b"), 1, rows);
      assertThat(onReplace.timesFired()).isEqualTo(1);
      rows = 1;
    }
    assertThat(lake.inspector().snapshots("t")).hasSize(2 * lies.size());
    assertOnly("2|b");
  }

  @Test
  void aCapADryRunAndARefusalLeaveNoFile() {
    assertLanded(lake.sql(INSERT), 1, 0);
    StatementRequest two = StatementRequest.of("INSERT INTO t VALUES (2, 'b'), (3, 'c')");

    Statement dry = lake.client().run(two.withDryRun(true), null);
    Statement capped = lake.client().run(two.withMaxAffectedRows(1L), null);
    Statement dryReplace = load(REPLACE.asDryRun(), "2,b");
    Statement cappedReplace = load(REPLACE.withMaxAffectedRows(1), "2,b");
    // Without the empty snapshot that voids it.
    upstream.always(Match.commit().bodyContaining("added-records"), FaultAction.refuse(400));
    Statement refused = lake.client().run(two, null);

    assertThat(List.of(dry, dryReplace)).extracting(Statement::outcome).containsOnly(Outcome.NO_OP);
    assertThat(List.of(capped, cappedReplace, refused))
        .extracting(write -> write.error().code())
        .containsExactly(
            ErrorCode.TOO_MANY_ROWS, ErrorCode.TOO_MANY_ROWS, ErrorCode.INVALID_REQUEST);
    assertThat(List.of(dry, capped))
        .extracting(Statement::affectedRows)
        .containsOnly(new AffectedRows(2, 0, 0));
    assertThat(List.of(dryReplace, cappedReplace))
        .extracting(Statement::affectedRows)
        .containsOnly(new AffectedRows(1, 0, 1));
    assertThat(List.of(dry, capped, dryReplace, cappedReplace, refused))
        .extracting(Statement::engine)
        .containsOnly(Statement.WORKER_ENGINE);
    assertOnly("1|a");
  }

  @Test
  void aCancelStopsItBeforeTheFenceAndPastIt() {
    Fault loading = upstream.once(Match.load(), FaultAction.holdReply());
    Statement early = lake.start(INSERT);
    loading.awaitFired();
    cancel(early);
    loading.release();
    assertThat(lake.await(early).state()).isEqualTo(State.CANCELLED);

    upstream.always(Match.commit().bodyContaining("added-records"), FaultAction.refuse(409));
    Statement late = lake.start(INSERT);
    new WorkflowRuns(lake).awaitWaiting(late, Waiting.Reason.CATALOG);
    cancel(late);

    assertThat(lake.await(late).state()).isEqualTo(State.CANCELLED);
    assertThat(lake.rows("t")).isEmpty();
    lake.assertInvariants();
  }

  @Test
  void aGrantThatIsRevokedAfterTheGateStillStopsIt() {
    Tenancy.Grant write = new Tenancy.Grant("bo", "TABLE_WRITE_DATA", null, "main.default.t");
    lake.client().access().grant(write);
    Fault loading = upstream.once(Match.load(), FaultAction.holdReply());
    Statement insert =
        lake.client().asUser("bo").start(StatementRequest.of(INSERT), "k", Duration.ZERO);
    loading.awaitFired();
    lake.client().access().revoke(write);
    loading.release();

    assertThat(lake.await(insert).error().code()).isEqualTo(ErrorCode.NOT_AUTHORIZED);
    assertThat(lake.client().access().events("bo", false)).isNotEmpty();
    assertOnly();
  }

  @Test
  void rowsDoNotLandUnderAColumnThatBecameRequired() {
    // Past the face, or the worker would hear of the change before it makes the rows.
    Table other = lake.inspector().table("t");
    Fault loading = upstream.once(Match.load(), FaultAction.holdReply());
    Statement insert = lake.start("INSERT INTO t VALUES (1, NULL)");
    loading.awaitFired();
    other.updateSchema().allowIncompatibleChanges().requireColumn("name").commit();
    loading.release();

    assertThat(lake.await(insert).state()).isEqualTo(State.FAILED);
    assertThat(lake.await(insert).attempts()).isEqualTo(2);
    assertOnly();
  }

  @Test
  void aReplaceThatIsOvertakenRunsAgainWithItsFiles() {
    assertLanded(lake.sql(INSERT), 1, 0);
    Table other = otherEngine();
    Fault held = upstream.once(Match.commit(), FaultAction.holdRequest());
    Statement replace = lake.client().tables().startLoad(REPLACE, csv("2,b"), "k", Duration.ZERO);
    held.awaitFired();
    other.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    held.release();

    assertLanded(lake.await(replace), 1, 0);
    assertThat(lake.await(replace).attempts()).isEqualTo(2);
    assertOnly("2|b");
  }

  @Test
  void transactionsScriptsAndUndoTakeThem() {
    try (Transaction rolledBack = lake.client().transactions().open()) {
      rolledBack.run(INSERT).orThrow();
      rolledBack.load(APPEND, csv("2,b"), null).orThrow();
    }
    assertOnly();

    Statement committed;
    try (Transaction open = lake.client().transactions().open()) {
      open.run(INSERT).orThrow();
      assertThat(open.load(REPLACE, csv("2,b"), null).affectedRows())
          .isEqualTo(new AffectedRows(1, 0, 1));
      open.run("INSERT INTO t VALUES (3, 'c')").orThrow();
      assertThat(lake.rows("t")).isEmpty();
      committed = open.commit().orThrow();
    }
    assertThat(committed.statements())
        .extracting(Statement.Part::engine)
        .containsOnly(Statement.WORKER_ENGINE);
    assertOnly("2|b", "3|c");

    Statement script =
        lake.ok(
            "BEGIN; ALTER TABLE t ADD COLUMN more INT; INSERT INTO t VALUES (4, 'd', 4); COMMIT");
    assertThat(script.statements().get(1).engine()).isEqualTo(Statement.WORKER_ENGINE);
    Statement insert = lake.ok("INSERT INTO t VALUES (5, 'e', 5)");
    Statement replace = load(REPLACE, "6,f");
    assertLanded(replace, 1, 4);
    lake.client().undo(replace.id()).orThrow();
    lake.client().undo(insert.id()).orThrow();
    assertOnly("2|b|NULL", "3|c|NULL", "4|d|4");
  }

  @Test
  void theyLandWhileSparkDoesNotAnswer() {
    lake.stack().spark().pause();
    try {
      assertLanded(lake.sql(INSERT), 1, 0);
      assertLanded(load(REPLACE, "2,b"), 1, 1);
      assertLanded(load(APPEND, "3,c"), 1, 0);
    } finally {
      lake.stack().spark().resume();
    }
    assertOnly("2|b", "3|c");
  }

  @Test
  void aKilledWorkerLeavesEachOnce() {
    List<String> tables = List.of("unwritten", "forwarded", "landed");
    tables.forEach(table -> lake.ok("CREATE TABLE " + table + " (id INT)"));
    List<Fault> held =
        List.of(
            upstream.once(Match.load(lake.upstreamName("unwritten")), FaultAction.holdReply()),
            upstream.once(Match.commit(lake.upstreamName("forwarded")), FaultAction.holdRequest()),
            upstream.once(Match.commit(lake.upstreamName("landed")), FaultAction.holdReply()),
            upstream.once(Match.commit(lake.upstreamName("t")), FaultAction.holdRequest()));
    List<Statement> writes = new ArrayList<>();
    tables.forEach(table -> writes.add(lake.start("INSERT INTO " + table + " VALUES (1)")));
    writes.add(lake.client().tables().startLoad(REPLACE, csv("2,b"), "k", Duration.ZERO));
    held.forEach(Fault::awaitFired);

    lake.worker().process().kill();
    lake.worker().process().launch();
    JunctionClient other = lake.client(lake.lab().workers().get(1));
    writes.forEach(write -> assertLanded(other.await(write.id()), 1, 0));
    lake.worker().process().start();
    held.get(1).releaseAndAwait();
    held.get(3).releaseAndAwait();

    assertThat(tables).allSatisfy(table -> assertThat(lake.rows(table)).containsExactly("1"));
    assertOnly("2|b");
  }

  private Statement load(LoadRequest request, String row) {
    return lake.client().tables().load(request, csv(row), null);
  }

  private static byte[] csv(String row) {
    return ("id,name\n" + row + "\n").getBytes(UTF_8);
  }

  private void cancel(Statement write) {
    lake.outside().post("/v1/statements/" + write.id() + "/cancel?wait_seconds=0", "");
  }

  private Table otherEngine() {
    return lake.catalog(lake.token()).loadTable(TableIdentifier.of("default", "t"));
  }

  private static void assertLanded(Statement write, long inserted, long deleted) {
    assertThat(write.outcome()).as("%s", write.error()).isEqualTo(Outcome.COMMITTED);
    assertThat(write.engine()).isEqualTo(Statement.WORKER_ENGINE);
    assertThat(write.affectedRows()).isEqualTo(new AffectedRows(inserted, 0, deleted));
  }

  /** The table has these rows, and no data file that it does not name. */
  private void assertOnly(String... rows) {
    assertThat(lake.rows("t")).containsExactlyInAnyOrder(rows);
    WorkflowRuns.until(
        () ->
            assertThat(lake.inspector().unreferencedFiles("t"))
                .noneMatch(file -> file.toString().contains("/data/")));
    WorkflowRuns.until(lake::assertInvariants);
  }
}
