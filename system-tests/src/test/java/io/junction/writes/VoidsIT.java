package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.lab.EngineFiles;
import io.junction.lab.Entry;
import io.junction.lab.Lake;
import io.junction.lab.Outside;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits past the fence that must never land: given up by their engine, cancelled or refused. */
@SystemTest(workers = 2, restUpstream = true)
class VoidsIT {
  private static final String PATH = "/v1/main/namespaces/default/tables/t";
  private static final Match WITH_ROWS = Match.commit().bodyContaining("added-records");
  private static final Match WITH_COLOUR = Match.commit().bodyContaining("colour");

  Lake lake;
  RESTCatalog catalog;
  Table engine;

  @BeforeEach
  void createTable() {
    lake.ok("CREATE TABLE t AS SELECT 0 AS v");
    catalog = lake.catalog(lake.token());
    engine = catalog.loadTable(TableIdentifier.of("default", "t"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLoadVoidsACommitThatWasAnswered500(boolean claimed) {
    String bearer = claimed ? lake.client().operations().open("t").credential() : lake.token();
    RawCommit commit = RawCommit.on(lake);
    Fault late =
        lake.upstreamFaults().always(Match.commit(), FaultAction.holdRequestAndAnswer(409));
    assertThat(commit.send(bearer)).isEqualTo(500);
    late.cancel();

    Outside.Answer loaded = new Outside(lake.lab().workers().get(1).face(), bearer).get(PATH);
    late.releaseAndAwait();

    assertThat(loaded.status()).isEqualTo(200);
    assertThat(loaded.body()).doesNotContain(String.valueOf(commit.snapshotId()));
    assertThat(lake.inspector().table("t").snapshot(commit.snapshotId())).isNull();
    assertThat(outcomes(claimed ? "COMMIT" : "INSERT"))
        .containsExactly(claimed ? Outcome.OPEN : Outcome.ABORTED);
    assertThat(RawCommit.on(lake).send(bearer)).isEqualTo(200);
    lake.assertInvariants();
  }

  @Test
  void ratifyVoidsItToo() {
    RawCommit commit = RawCommit.on(lake);
    Fault dropped = lake.upstreamFaults().always(Match.commit(), FaultAction.pretendSuccess());
    assertThat(commit.send(lake.token())).isEqualTo(500);
    dropped.cancel();

    new WorkflowRuns(lake).ratifyUntil(lake::assertInvariants);

    assertThat(outcomes("INSERT")).containsExactly(Outcome.ABORTED);
    assertThat(lake.inspector().table("t").snapshot(commit.snapshotId())).isNull();
  }

  @Test
  void untilItIsSettledOnlyOthersCanLoadTheTable() {
    Fault dropped = lake.upstreamFaults().always(Match.commit(), FaultAction.pretendSuccess());
    assertThat(RawCommit.on(lake).send(lake.token())).isEqualTo(500);
    Outside sender = new Outside(lake.worker().face(), lake.token());

    assertThat(new Outside(lake.worker().face(), lake.token("ana", "reader")).get(PATH).status())
        .isEqualTo(200);
    assertThat(outcomes("VOID")).as("another's load settles nothing").isEmpty();
    assertThat(sender.get(PATH).status()).isEqualTo(500);

    dropped.cancel();
    assertThat(sender.get(PATH).status()).isEqualTo(200);
    assertThat(outcomes("VOID")).containsExactly(Outcome.COMMITTED);
    lake.assertInvariants();
  }

  @Test
  void aCreateThatWasAnswered500NeverAppearsOnceItWasSeenMissing() {
    TableIdentifier name = TableIdentifier.of("default", "u");
    Schema schema = engine.schema();
    Fault late =
        lake.upstreamFaults().always(Match.commit(), FaultAction.holdRequestAndAnswer(409));
    assertThatThrownBy(() -> catalog.createTable(name, schema)).hasMessageContaining("not known");
    late.cancel();

    assertThat(catalog.tableExists(name)).isFalse();
    late.releaseAndAwait();
    new WorkflowRuns(lake).ratifyUntil(lake::assertInvariants);

    assertThat(catalog.tableExists(name)).isFalse();
  }

  @Test
  void aChangeOfMetadataIsJudgedByTheTableAndItsLateCopyCannotLand() {
    Fault lie = lake.upstreamFaults().once(WITH_COLOUR, FaultAction.falsify(409));
    paint("red");
    Fault late = lake.upstreamFaults().once(WITH_COLOUR, FaultAction.holdRequestAndAnswer(409));
    engine.updateProperties().set("commit.retry.num-retries", "0").commit();
    assertThatThrownBy(() -> paint("blue")).isInstanceOf(CommitFailedException.class);
    late.releaseAndAwait();

    assertThat(List.of(lie, late)).extracting(Fault::timesFired).containsOnly(1);
    assertThat(lake.inspector().table("t").properties()).containsEntry("colour", "red");
    assertThat(outcomes("ALTER TABLE"))
        .containsExactly(Outcome.COMMITTED, Outcome.COMMITTED, Outcome.ABORTED);
    lake.assertInvariants();
  }

  @Test
  void aChangeOfColumnsThatAWriteOvertakesStillLands() throws Exception {
    Fault held = lake.upstreamFaults().once(Match.commit(), FaultAction.holdRequest());
    FutureTask<Boolean> rename =
        new FutureTask<>(() -> engine.updateSchema().renameColumn("v", "w").commit(), true);
    new Thread(rename).start();
    held.awaitFired();
    lake.inspector().table("t").newAppend().commit();
    held.release();

    rename.get();
    assertThat(lake.rows("t", "w")).containsExactly("0");
    assertThat(outcomes("ALTER TABLE")).containsExactly(Outcome.ABORTED, Outcome.COMMITTED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"INSERT INTO t VALUES (1)", "CREATE TABLE u AS SELECT 1 AS v"})
  void aCancelledWriteIsNotSentAgain(String sql) {
    Fault unanswered = lake.upstreamFaults().once(WITH_ROWS, FaultAction.holdRequest());
    Fault again = lake.upstreamFaults().always(WITH_ROWS, FaultAction.observe());
    Statement write = lake.start(sql);
    unanswered.awaitFired();

    lake.client().cancel(write.id());

    assertThat(lake.await(write).state()).isEqualTo(State.CANCELLED);
    unanswered.releaseAndAwait();
    assertThat(again.timesFired()).isZero();
    assertThat(lake.rows("t")).containsExactly("0");
    assertThat(catalog.listTables(Namespace.of("default"))).hasSize(1);
    new WorkflowRuns(lake).ratifyUntil(lake::assertInvariants);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO t VALUES (1)",
        "UPDATE t SET v = 1",
        "ALTER TABLE t SET TBLPROPERTIES ('colour' = 'red')"
      })
  void aWriteThatTheUpstreamRefusesFailsWithItsWordsAfterOneVoid(String sql) {
    lake.upstreamFaults().always(WITH_ROWS, FaultAction.refuse(400));
    lake.upstreamFaults().always(WITH_COLOUR, FaultAction.refuse(403));

    Statement write = lake.client().get(lake.start(sql).id(), Duration.ofSeconds(60));

    assertThat(write.state()).isEqualTo(State.FAILED);
    assertThat(write.error().message()).contains("upstream catalog refuses", "Injected fault");
    assertThat(write.error().retryable()).isFalse();
    assertThat(outcomes("VOID")).containsExactly(Outcome.COMMITTED);
    assertThat(lake.rows("t")).containsExactly("0");
    lake.assertInvariants();
  }

  @Test
  void anotherEngineIsToldOfTheRefusalToo() {
    lake.upstreamFaults().always(WITH_ROWS, FaultAction.refuse(400));
    lake.upstreamFaults().always(WITH_COLOUR, FaultAction.refuse(400));

    assertThatThrownBy(() -> engine.newAppend().appendFile(EngineFiles.ofRow(engine, 1)).commit())
        .isInstanceOf(BadRequestException.class)
        .hasMessageContaining("Injected fault");
    assertThatThrownBy(() -> paint("red")).hasMessageContaining("Injected fault");

    assertThat(outcomes("VOID")).containsExactly(Outcome.COMMITTED, Outcome.COMMITTED);
    assertThat(lake.rows("t")).containsExactly("0");
    lake.assertInvariants();
  }

  private void paint(String colour) {
    engine.updateProperties().set("colour", colour).commit();
  }

  private List<Outcome> outcomes(String verb) {
    return lake.inspector().entries().stream()
        .filter(entry -> entry.verb().equals(verb))
        .map(Entry::outcome)
        .toList();
  }
}
