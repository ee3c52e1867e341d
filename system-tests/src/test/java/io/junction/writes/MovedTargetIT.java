package io.junction.writes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.AffectedRows;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.Waiting;
import io.junction.lab.EngineFiles;
import io.junction.lab.Lake;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Another engine appends to a table between a write's read of it and its commit. */
@SystemTest
@SideBySide
@Order(1) // It mostly waits, and would be left to end alone.
class MovedTargetIT {
  private static final String DEDUPLICATE = "INSERT OVERWRITE t SELECT DISTINCT * FROM t";

  Lake lake;
  Table engine;

  /** Under snapshot isolation Iceberg itself lets every append pass. */
  @BeforeEach
  void createTable() {
    lake.ok(
        "CREATE TABLE t (id INT) TBLPROPERTIES ('write.update.isolation-level' = 'snapshot', 'write.delete.isolation-level' = 'snapshot', 'write.merge.isolation-level' = 'snapshot')");
    engine = lake.catalog(lake.token()).loadTable(TableIdentifier.of("default", "t"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INSERT OVERWRITE t SELECT DISTINCT * FROM t                                    | 1 2
          INSERT INTO t SELECT 2 WHERE NOT EXISTS (SELECT 1 FROM t WHERE id = 2)         | 1 2
          INSERT INTO t SELECT (SELECT max(id) FROM MAIN.default.t) + 1                  | 1 2 3
          MERGE INTO t USING (SELECT 2 id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT * | 1 2
          UPDATE t SET id = id * 10                                                      | 10 20
          DELETE FROM t WHERE id = (SELECT max(id) FROM t)                               | 1
          """)
  void aWriteThatReadItsTargetRunsAgain(String sql, String rows) {
    append(1);

    assertThat(overtaken(() -> lake.start(sql)).attempts()).isEqualTo(2);
    assertThat(lake.rows("t")).containsExactlyInAnyOrder(rows.split(" ", -1));
    lake.assertInvariants();
  }

  @Test
  void soDoesOneThatFoundItEmpty() {
    overtaken(() -> lake.start(DEDUPLICATE));

    assertThat(lake.rows("t")).containsExactly("2");
  }

  @Test
  void soDoLoadsThatMergeOrReplace() {
    lake.writeOnSpark();
    append(1);

    overtaken(() -> load(LoadRequest.of("t", LoadMode.UPSERT, "id")));
    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1", "2");

    Statement replace = overtaken(() -> load(LoadRequest.of("t", LoadMode.REPLACE)));
    assertThat(replace.attempts()).isEqualTo(2);
    assertThat(replace.affectedRows()).isEqualTo(new AffectedRows(1, 0, 3));
    assertThat(lake.rows("t")).containsExactly("2");
  }

  @Test
  void soDoesAnInsertWhoseViewCameToReadTheTargetWhileItWaited() {
    lake.writeOnSpark();
    lake.ok("CREATE VIEW next AS SELECT 7 id");
    Fault turn = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    lake.start("INSERT OVERWRITE t VALUES (1)");
    turn.awaitFired();
    Statement insert = lake.start("INSERT INTO t SELECT * FROM next");
    new WorkflowRuns(lake).awaitWaiting(insert, Waiting.Reason.TURN);
    lake.ok("CREATE OR REPLACE VIEW next AS SELECT max(id) + 1 id FROM t");

    overtaken(
        () -> {
          turn.release();
          return insert;
        });

    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  void aPlainAppendDoesNot() {
    lake.writeOnSpark();
    assertThat(overtaken(() -> lake.start("INSERT INTO t VALUES (1)")).attempts()).isEqualTo(1);
    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void anEngineThatNeverPausesWaitsForTheSecondAttemptAndLosesNothing() throws Exception {
    AtomicInteger appended = new AtomicInteger();
    AtomicBoolean going = new AtomicBoolean(true);
    FutureTask<Boolean> steady =
        new FutureTask<>(
            () -> {
              while (going.get()) {
                append(appended.get());
                appended.incrementAndGet();
              }
            },
            true);
    Fault first = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement write = lake.start(DEDUPLICATE);
    first.awaitFired();
    new Thread(steady).start();
    try {
      WorkflowRuns.until(() -> assertThat(appended).hasPositiveValue());
      first.release();

      Statement ended = lake.client().get(write.id(), Duration.ofSeconds(60));
      assertThat(ended.state()).isEqualTo(State.SUCCEEDED);
      int before = appended.get();
      WorkflowRuns.until(() -> assertThat(appended).hasValueGreaterThan(before));
    } finally {
      going.set(false);
    }

    steady.get();
    assertThat(lake.rows("t"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, appended.get()).mapToObj(String::valueOf).toList());
    lake.assertInvariants();
  }

  @Test
  void anEngineThatHasWaitedLongIsToldToSendAgain() {
    Rerun rerun = heldInItsSecondAttempt();

    assertThat(RawCommit.on(lake).send(lake.token())).isEqualTo(429);

    rerun.commit().release();
    assertThat(lake.await(rerun.write()).attempts()).isEqualTo(2);
    assertThat(RawCommit.on(lake).send(lake.token())).isEqualTo(200);
    assertThat(lake.rows("t")).containsExactly("1");
  }

  @Test
  void aCommitThatWasHeldLandsOnlyIfItIsSentAgain() throws Exception {
    Rerun rerun = heldInItsSecondAttempt();
    RawCommit commit = RawCommit.on(lake);
    String token = lake.token(lake.name(), "owner");
    FutureTask<Integer> held = new FutureTask<>(() -> commit.send(token));
    new Thread(held).start();
    // The face records its decision when it puts the commit on hold.
    WorkflowRuns.until(
        () ->
            assertThat(
                    count(
                        "SELECT count(*) FROM junction.access_events WHERE principal = ?",
                        lake.name()))
                .isPositive());

    lake.client().cancel(rerun.write().id());

    assertThat(held.get()).isEqualTo(429);
    assertThat(lake.inspector().table("t").snapshot(commit.snapshotId())).isNull();
    assertThat(commit.send(token)).isEqualTo(200);
  }

  @Test
  void anOvertakenAttemptIsNoFault() {
    Statement write = overtaken(() -> lake.start(DEDUPLICATE));

    assertThat(
            count(
                "SELECT cardinality(faulty_attempts) FROM junction.operations WHERE id = ?",
                write.id()))
        .isZero();
  }

  private record Rerun(Statement write, Fault commit) {}

  private Rerun heldInItsSecondAttempt() {
    Fault first = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement write = lake.start(DEDUPLICATE);
    String firstAttempt = first.awaitFired().authorization();
    Fault second =
        lake.faceFaults()
            .once(
                Match.commit("t").and(sent -> !Objects.equals(sent.authorization(), firstAttempt)),
                FaultAction.holdRequest());
    append(1);
    first.release();
    second.awaitFired();
    return new Rerun(write, second);
  }

  private int count(String sql, Object parameter) {
    try (Connection db = lake.jdbc();
        PreparedStatement query = db.prepareStatement(sql)) {
      query.setObject(1, parameter);
      try (ResultSet row = query.executeQuery()) {
        assertThat(row.next()).isTrue();
        return row.getInt(1);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Holds a write's first commit while the engine appends the row 2. */
  private Statement overtaken(Supplier<Statement> start) {
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement write = start.get();
    held.awaitFired();
    append(2);
    held.release();
    Statement ended = lake.await(write);
    assertThat(ended.state()).as("%s", ended.error()).isEqualTo(State.SUCCEEDED);
    return ended;
  }

  private Statement load(LoadRequest request) {
    return lake.client()
        .tables()
        .startLoad(request, "id\n2\n".getBytes(UTF_8), request.mode().code(), Duration.ZERO);
  }

  private void append(int id) {
    engine.newAppend().appendFile(EngineFiles.ofRow(engine, id)).commit();
  }
}
