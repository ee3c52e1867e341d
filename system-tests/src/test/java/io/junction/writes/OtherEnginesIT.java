package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.client.HistoryFilter;
import io.junction.client.JunctionClient;
import io.junction.contract.Json;
import io.junction.contract.OperationRequests;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.Tenancy;
import io.junction.lab.Lake;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Writers other than the workflow: signing, claims and attempt credentials. */
@SystemTest
@SideBySide
class OtherEnginesIT {
  Lake lake;

  @BeforeEach
  void createTable() {
    lake.ok("CREATE TABLE t AS SELECT 1 AS id");
  }

  @Test
  void aMadeUpOperationIdIsNotAttributed() {
    UUID madeUp = UUID.randomUUID();
    Statement victim = lake.user("ana", "editor").operations().open("t");

    for (UUID claimed : List.of(madeUp, victim.id())) {
      RawCommit commit =
          RawCommit.on(
              lake,
              claimed.getLeastSignificantBits() >>> 1,
              Map.of(
                  "carbon.operation-id",
                  claimed.toString(),
                  "carbon.principal",
                  "ana",
                  "Carbon.other",
                  "x"));
      assertThat(commit.send(lake.token())).isEqualTo(200);

      assertThat(commit.summary())
          .containsEntry("carbon.principal", Lake.OWNER)
          .doesNotContainKey("Carbon.other");
      assertThat(commit.signer().id()).isNotEqualTo(claimed);
      assertThat(commit.signer().writer()).isEqualTo("engine");
    }
    assertThat(lake.outside().get("/v1/statements/" + madeUp).status()).isEqualTo(404);
    assertThat(new WorkflowRuns(lake).now(victim).outcome()).isEqualTo(Outcome.OPEN);
    lake.admin()
        .operations()
        .close(victim.id(), new OperationRequests.Close(Outcome.NO_OP, null, "the test is over"));
    lake.assertInvariants();
  }

  @Test
  void aSnapshotIdKeepsItsDigitsEverywhere() {
    RawCommit commit = RawCommit.on(lake, 9007199254740993L, Map.of());
    assertThat(commit.send(lake.token())).isEqualTo(200);
    UUID id = commit.signer().id();

    assertThat(lake.outside().get("/v1/statements/" + id).body())
        .contains("\"snapshot_id\":\"9007199254740993\"");
    assertThat(lake.inspector().entry(id).snapshotId()).isEqualTo(9007199254740993L);
    assertThat(lake.outside().cli("status", id.toString()).out()).contains("9007199254740993");
    assertThat(lake.query("SELECT snapshot_id FROM default.t.snapshots"))
        .contains("9007199254740993");
  }

  @Test
  void oneClaimSignsOneCommitAndIsThenConsumed() {
    Statement claim = lake.client().operations().open("t");
    assertThat(lake.client().operations().renew(claim.id()).outcome()).isEqualTo(Outcome.OPEN);

    RawCommit first = RawCommit.on(lake);
    first.send(lake.token());
    RawCommit second = RawCommit.on(lake);
    second.send(lake.token());

    assertThat(first.signer().id()).isEqualTo(claim.id());
    assertThat(second.signer().id()).isNotEqualTo(claim.id());
    assertThat(second.summary()).doesNotContainKey("carbon.attribution");
    assertThat(close(claim, Outcome.COMMITTED, first.snapshotId()).state())
        .isEqualTo(State.SUCCEEDED);
    assertThatThrownBy(() -> close(claim, Outcome.NO_OP, null))
        .hasMessageContaining("committed with snapshot");
    assertThatThrownBy(() -> lake.client().operations().renew(claim.id()))
        .hasMessageContaining("conflict");
    lake.assertInvariants();
  }

  @Test
  void severalClaimsMakeACommitAmbiguous() {
    List<Statement> claims =
        List.of(lake.client().operations().open("t"), lake.client().operations().open("t"));

    RawCommit commit = RawCommit.on(lake);
    commit.send(lake.token());

    assertThat(commit.summary()).containsEntry("carbon.attribution", "ambiguous");
    assertThat(claims).extracting(Statement::id).doesNotContain(commit.signer().id());
    assertThat(close(claims.get(0), Outcome.COMMITTED, commit.snapshotId()).proof().kind())
        .isEqualTo(Proof.Kind.WRITER);
    assertThatThrownBy(() -> close(claims.get(1), Outcome.COMMITTED, commit.snapshotId()))
        .hasMessageContaining("another operation's");
    assertThat(close(claims.get(1), Outcome.NO_OP, null).outcome()).isEqualTo(Outcome.NO_OP);
    lake.assertInvariants();
  }

  @Test
  void aClaimNeverAuthorizes() {
    String token = lake.token("ana", "editor");
    Statement claim = JunctionClient.create(lake.worker().api(), token).operations().open("t");
    lake.token("ana", "reader");

    assertThat(RawCommit.on(lake).send(token)).isEqualTo(403);
    assertThat(RawCommit.on(lake).send(claim.credential())).isEqualTo(403);

    assertThat(lake.inspector().snapshots("t")).hasSize(1);
    lake.admin()
        .operations()
        .close(claim.id(), new OperationRequests.Close(Outcome.NO_OP, null, "the test is over"));
  }

  @Test
  void anAttemptCredentialCommitsOnceAndIsNeverRefusedThatCommit() {
    Statement claim = lake.client().operations().open("t");
    RawCommit commit = RawCommit.on(lake);
    assertThat(commit.send(claim.credential())).isEqualTo(200);
    Statement onTop = lake.ok("INSERT INTO t VALUES (2)");

    assertThat(commit.send(claim.credential())).isEqualTo(200);
    assertThat(commit.movingBack().send(claim.credential())).isEqualTo(200);
    assertThat(RawCommit.on(lake).send(claim.credential())).isEqualTo(403);
    assertThat(
            new Outside(lake.worker().face(), claim.credential())
                .get("/v1/main/namespaces/default/tables/t")
                .status())
        .isEqualTo(200);

    assertThat(lake.inspector().table("t").currentSnapshot().snapshotId())
        .isEqualTo(onTop.snapshotId());
    assertThat(lake.inspector().snapshots("t")).hasSize(3);
    lake.assertInvariants();
  }

  @Test
  void aRepeatOfALandedCommitNeverGetsA4xx() {
    Tenancy.TokenInfo token =
        Json.read(
            lake.outside()
                .post(
                    "/v1/workspaces/" + lake.name() + "/tokens",
                    "{\"principal\": \"ana\", \"role\": \"editor\"}")
                .body(),
            Tenancy.TokenInfo.class);
    RawCommit commit = RawCommit.on(lake);
    RawCommit rival = RawCommit.on(lake);
    commit.send(token.token());

    assertThat(commit.send(token.token())).isEqualTo(200);
    assertThat(rival.send(token.token())).isEqualTo(409);
    assertThat(
            lake.outside()
                .send("DELETE", "/v1/workspaces/" + lake.name() + "/tokens/" + token.id(), "")
                .status())
        .isEqualTo(200);
    assertThat(commit.send(token.token())).isEqualTo(500);
    assertThat(rival.send(token.token())).isEqualTo(401);
    assertThat(lake.inspector().snapshots("t")).hasSize(2);
  }

  @Test
  void aWriterThatBypassesTheFaceClosesItsEntryWithACheckedSnapshot() {
    long older = lake.inspector().table("t").currentSnapshot().snapshotId();
    Statement entry = lake.client().operations().open(new OperationRequests.Open("t", false, null));
    Table table = lake.inspector().table("t");
    table.newAppend().commit();

    assertThatThrownBy(() -> close(entry, Outcome.COMMITTED, 42L))
        .hasMessageContaining("no snapshot 42");
    assertThatThrownBy(() -> close(entry, Outcome.COMMITTED, older))
        .hasMessageContaining("no snapshot " + older);
    assertThatThrownBy(() -> close(entry, Outcome.ABORTED, null))
        .hasMessageContaining("invalid-request");
    Statement closed = close(entry, Outcome.COMMITTED, table.currentSnapshot().snapshotId());

    assertThat(closed.attributable()).isFalse();
    assertThat(closed.outcome()).isEqualTo(Outcome.COMMITTED);
    lake.assertInvariants();
  }

  @Test
  void anotherEngineCreatesTablesPlainAndStaged() {
    RESTCatalog catalog = lake.catalog(lake.token());
    Schema schema = lake.inspector().table("t").schema();
    Transaction staged =
        catalog.buildTable(TableIdentifier.of("default", "staged"), schema).createTransaction();
    staged.newAppend().commit();
    assertThat(catalog.tableExists(TableIdentifier.of("default", "staged"))).isFalse();

    staged.commitTransaction();
    catalog.createTable(TableIdentifier.of("default", "plain"), schema);

    lake.ok("INSERT INTO staged VALUES (1)", "INSERT INTO plain VALUES (2)");
    assertThat(lake.rows("staged")).containsExactly("1");
    assertThat(lake.rows("plain")).containsExactly("2");
    lake.assertInvariants();
  }

  @Test
  void anotherEnginesCreateThatLosesItsNameOrIsCancelledLeavesNothing() {
    RESTCatalog catalog = lake.catalog(lake.token());
    Schema schema = lake.inspector().table("t").schema();
    Transaction loser =
        catalog.buildTable(TableIdentifier.of("default", "u"), schema).createTransaction();
    loser.newAppend().commit();
    catalog
        .buildTable(TableIdentifier.of("default", "left"), schema)
        .createTransaction()
        .newAppend()
        .commit();
    lake.ok("CREATE TABLE u (id INT)");

    assertThatThrownBy(loser::commitTransaction).isInstanceOf(AlreadyExistsException.class);
    List<Statement> open =
        lake.client().history(HistoryFilter.ALL.withOutcome(Outcome.OPEN)).toList();
    assertThat(open).extracting(Statement::table).containsExactly("main.default.left");
    assertThat(lake.client().cancel(open.get(0).id()).state()).isEqualTo(State.CANCELLED);

    lake.assertInvariants();
  }

  @Test
  void aTokensCommitLeavesAloneAClaimWhoseWriterUsesItsCredential() {
    Statement claim = lake.client().operations().open("t");
    new Outside(lake.worker().face(), claim.credential()).get("/v1/config");

    RawCommit.on(lake).send(lake.token());
    RawCommit own = RawCommit.on(lake);

    assertThat(own.send(claim.credential())).isEqualTo(200);
    assertThat(own.signer().id()).isEqualTo(claim.id());
  }

  private Statement close(Statement entry, Outcome outcome, Long snapshotId) {
    return lake.client()
        .operations()
        .close(entry.id(), new OperationRequests.Close(outcome, snapshotId, null));
  }
}
