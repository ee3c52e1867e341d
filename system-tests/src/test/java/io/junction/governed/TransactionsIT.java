package io.junction.governed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.junction.client.HistoryFilter;
import io.junction.client.Transaction;
import io.junction.client.TransactionsApi;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.Outcome;
import io.junction.contract.RowsRequest;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Tenancy;
import io.junction.lab.Lake;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import io.junction.local.Build;
import io.junction.starter.Caller;
import io.junction.starter.Junction;
import io.junction.starter.TransactionHandle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Transactions that stay open between requests. */
@SideBySide
class TransactionsIT extends Governed {
  private TransactionsApi transactions;

  @BeforeEach
  void connect() {
    transactions = lake.client().transactions();
  }

  @Test
  void writeAuditPublishBesideAnotherWriter() {
    runs("CREATE TABLE t AS SELECT 1 id");
    Outside.Answer begun = lake.outside().post("/v1/transactions", "{\"name\": \"Nightly\"}");
    assertThat(begun.status()).as(begun.body()).isEqualTo(202);
    UUID id = UUID.fromString(begun.json().path("id").asText());
    refused(ErrorCode.CONFLICT, "a name in use", () -> transactions.begin("nightly"));

    LoadRequest load = LoadRequest.of("t", LoadMode.APPEND).inTransaction("nightly");
    byte[] file = "id\n2\n".getBytes(UTF_8);
    Statement loaded = lake.client().tables().load(load, file, "k").orThrow();
    soft.assertThat(loaded)
        .returns(Outcome.OPEN, Statement::outcome)
        .returns(id, Statement::transaction);
    soft.assertThat(lake.client().tables().load(load, file, "k").replayed()).isTrue();
    succeeded(lake.client(), in("nightly", "CREATE TABLE mart AS SELECT sum(id) total FROM t"));
    StatementRequest half =
        StatementRequest.script("INSERT INTO t VALUES (9); SELECT raise_error('no')");
    soft.assertThat(lake.client().run(half.inTransaction("nightly"), null).state())
        .isEqualTo(State.FAILED);

    succeeded(lake.client(), in("nightly", "DELETE FROM t").withDryRun(true));

    runs("INSERT INTO t VALUES (5)");
    answer("SELECT * FROM t").containsExactlyInAnyOrder("1", "5");
    refused(ErrorCode.UNRESOLVED_TABLE, "SELECT * FROM mart");
    answer(lake.client(), in("nightly", "SELECT * FROM t")).containsExactlyInAnyOrder("1", "2");
    soft.assertThat(
            lake.client().tables().rows("mart", RowsRequest.ALL.inTransaction("nightly")).rows())
        .hasToString("[[\"3\"]]");
    soft.assertThat(transactions.list()).map(Statement::name).containsExactly("Nightly");

    Statement done = transactions.commit("nightly").orThrow();

    soft.assertThat(done.affectedRows()).isEqualTo(new AffectedRows(2, 0, 0));
    soft.assertThat(done.statements())
        .map(Statement.Part::state)
        .containsExactly(State.SUCCEEDED, State.SUCCEEDED, State.FAILED);
    stored("t").containsExactlyInAnyOrder("1", "2", "5");
    stored("mart").containsExactly("3");
    soft.assertThat(transactions.commit("nightly").tables()).isEqualTo(done.tables());
    soft.assertThat(transactions.rollback(id.toString()).outcome()).isEqualTo(Outcome.COMMITTED);
    soft.assertThat(lake.await(loaded).outcome()).isEqualTo(Outcome.COMMITTED);
    soft.assertThat(transactions.list()).isEmpty();
    soft.assertThat(lake.client().history(HistoryFilter.ALL.withTable("mart")))
        .map(Statement::id)
        .containsExactly(id);
    lake.assertInvariants();
  }

  @Test
  void aLostRaceLandsNothingAndNamesTheWinner() {
    runs("BEGIN; CREATE TABLE a AS SELECT 100 n; CREATE TABLE b AS SELECT 0 n; COMMIT");
    try (Transaction tx = transactions.open()) {
      tx.run("UPDATE a SET n = n - 10");
      Statement winner = lake.ok("UPDATE b SET n = n + 1");
      answer(lake.client(), in(tx.id(), "SELECT * FROM b")).containsExactly("0");
      tx.run("UPDATE b SET n = n + 10");

      refused(ErrorCode.CONFLICT, "the commit", tx::commit)
          .contains("main.default.b", winner.id().toString());
    }
    stored("a").containsExactly("100");
    stored("b").containsExactly("1");
    await().untilAsserted(() -> assertThat(DataFiles.of(lake, "a")).hasSize(1));
    lake.assertInvariants();
  }

  @Test
  void rolledBackOrExpiredItLeavesNoTableOrFile() {
    runs("CREATE TABLE t AS SELECT 1 id");
    List<Object> before = world();
    Statement brief =
        transactions.begin(
            StatementRequest.begin("brief").withTimeout(Duration.ofSeconds(8)), null);
    // On a busy machine this may not end in time. Either way nothing of it may stay.
    lake.client().start(in("brief", "CREATE TABLE gone AS SELECT 1 id"), "gone", Duration.ZERO);
    Statement updated;
    try (Transaction tx = transactions.open(StatementRequest.begin("n"), null)) {
      tx.run("CREATE TABLE u AS SELECT * FROM t");
      updated = tx.run("UPDATE t SET id = 2");
      tx.run("DROP TABLE t");
    }

    soft.assertThat(transactions.commit("n").state()).isEqualTo(State.CANCELLED);
    soft.assertThat(lake.await(updated).outcome()).isEqualTo(Outcome.ABORTED);
    soft.assertThat(lake.await(brief).error()).extracting("code").isEqualTo(ErrorCode.TIMEOUT);
    refused(
        ErrorCode.CONFLICT,
        "after the end",
        () -> lake.client().run(in("n", "DELETE FROM t"), null));
    refused(
        ErrorCode.NOT_FOUND,
        "no such name",
        () -> lake.client().run(in("m", "DELETE FROM t"), null));
    soft.assertThatThrownBy(() -> lake.client().run(in("", "DELETE FROM t"), null));
    await().untilAsserted(() -> assertThat(world()).isEqualTo(before));
    lake.assertInvariants();
  }

  @Test
  void onlyItsPrincipalWritesInItAndPrivilegesAreCheckedAgainAtCommit() {
    runs("CREATE TABLE t (id INT)");
    grant("bo", "TABLE_WRITE_DATA", "main.default.t");
    grant("cy", "TABLE_READ_DATA", "main.default.t");
    String id = as("bo").transactions().begin("n").id().toString();
    succeeded(as("bo"), in("n", "INSERT INTO t VALUES (1)"));

    soft.assertThat(as("cy").transactions().list()).isEmpty();
    refused(
        ErrorCode.NOT_FOUND, "another's read", () -> as("cy").run(in(id, "SELECT * FROM t"), null));
    refused(ErrorCode.NOT_FOUND, "another's commit", () -> as("cy").transactions().commit("n"));
    refused(
        ErrorCode.NOT_READABLE,
        "its own read",
        () -> as("bo").run(in(id, "SELECT * FROM t"), null));
    refused(
        ErrorCode.NOT_AUTHORIZED,
        "an owner's write",
        () -> lake.client().run(in(id, "DELETE FROM t"), null));
    answer(lake.client(), in("n", "SELECT * FROM t")).containsExactly("1");

    lake.client()
        .access()
        .revoke(new Tenancy.Grant("bo", "TABLE_WRITE_DATA", null, "main.default.t"));
    soft.assertThat(transactions.commit("n").outcome()).isEqualTo(Outcome.ABORTED);
    stored("t").isEmpty();
  }

  @Test
  void theStarterBeginsWritesCommitsAndRollsBack() {
    Caller owner = Junction.using(lake.temporal()).as(lake.name(), Lake.OWNER);
    StatementRequest begin = StatementRequest.begin("n");
    TransactionHandle first = owner.begin(begin, "k");
    soft.assertThat(owner.begin(begin, "k").id()).isEqualTo(first.id());
    first.write(StatementRequest.script("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)"), null);
    refused(ErrorCode.CONFLICT, "a name in use", () -> owner.begin(begin, null));
    refused(ErrorCode.CONFLICT, "a block that runs again", () -> owner.begin(begin, "k"));

    owner.transaction(first.id()).commit();
    soft.assertThat(owner.begin(begin, "k").committed()).isTrue();
    try (TransactionHandle second = owner.begin(begin, null)) {
      second.write("INSERT INTO t VALUES (2)");
    }

    stored("t").containsExactly("1");
    lake.assertInvariants();
  }

  @Test
  void theNightlyJobOfTheDocsPublishesOnlyWhatPassesItsAudit(@TempDir Path directory)
      throws Exception {
    runs("CREATE TABLE orders (id INT, day DATE, amount INT)");

    assertThat(nightly(directory, "1,2026-01-31,5\n2,2026-01-31,7\n")).isZero();
    assertThat(nightly(directory, "1,2026-01-31,5\n1,2026-01-31,9\n")).isEqualTo(1);

    soft.assertThat(lake.rows("orders", "id, amount")).containsExactlyInAnyOrder("1|5", "2|7");
    soft.assertThat(lake.rows("revenue", "string(day), total")).containsExactly("2026-01-31|12");
    soft.assertThat(transactions.list()).isEmpty();
  }

  private int nightly(Path directory, String orders) throws IOException, InterruptedException {
    String page = Files.readString(Build.root().resolve("docs/transactions.md"));
    String job = StringUtils.substringBetween(page, "#!/bin/sh", "```");
    Files.writeString(directory.resolve("orders-2026-01-31.csv"), "id,day,amount\n" + orders);
    ProcessBuilder command =
        lake.outside().command().command("sh", "-c", job, "nightly", "2026-01-31");
    command.environment().merge("PATH", Build.root().toString(), (rest, root) -> root + ":" + rest);
    Process process = command.directory(directory.toFile()).redirectErrorStream(true).start();
    process.getInputStream().transferTo(System.out);
    return process.waitFor();
  }

  private static StatementRequest in(String transaction, String sql) {
    return StatementRequest.of(sql).inTransaction(transaction);
  }
}
