package io.junction.cli;

import static io.junction.client.Samples.ID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.cli.FakeShell.Result;
import io.junction.client.FakeServer;
import io.junction.client.FakeServer.Reply;
import io.junction.client.Samples;
import io.junction.contract.ErrorCode;
import io.junction.contract.Statement;
import io.junction.contract.StatementPage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class TransactionCommandsTest {
  private static final Statement COMMITTED =
      Samples.transaction("\"state\": \"succeeded\", \"outcome\": \"committed\"");

  @AutoClose private FakeShell shell;
  private FakeServer server;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    shell = new FakeShell(directory);
    server = shell.server;
  }

  @Test
  void beginPrintsOnlyTheIdAndDoesNotWait() {
    server.answer(Reply.DROP, Samples.running(ID));

    Result result = shell.run("begin", "--name", "nightly", "--timeout", "2d");

    assertThat(result).isEqualTo(new Result(0, ID + "\n", ""));
    assertThat(server.lines()).containsExactly("POST /v1/transactions", "POST /v1/transactions");
    assertThat(server.last().body()).isEqualTo("{\"timeout_seconds\":172800,\"name\":\"nightly\"}");
    assertThat(server.requests().get(0).header("Idempotency-Key"))
        .isNotBlank()
        .isEqualTo(server.last().header("Idempotency-Key"));
  }

  @Test
  void beginPrintsNoIdForAKeyWhoseTransactionHasEnded() {
    server.answer(COMMITTED.asReplay());

    Result result = shell.run("begin", "--key", "k");

    assertThat(result.exit()).isEqualTo(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("committed", "new key");
  }

  @Test
  void beginPrintsNoIdForAKeyWhoseTransactionHasStatements() {
    server.answer(Samples.transaction("\"state\": \"running\"").asReplay());

    Result result = shell.run("begin", "--key", "k");

    assertThat(result.exit()).isEqualTo(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains(ID.toString(), "has statements already");
  }

  @ParameterizedTest
  @CsvSource({
    "succeeded, 0, 1",
    "failed, 1, 0",
    "cancelled, 1, 0",
    "running, 3, 3",
    "parked, 3, 3"
  })
  void theExitStatusSaysWhetherItEndedAsAsked(String state, int ofCommit, int ofRollback) {
    String answer = "{\"id\": \"%s\", \"state\": \"%s\", \"warnings\": []}".formatted(ID, state);
    server.otherwise(request -> new Reply(200, answer, null));

    assertThat(shell.run("commit", "a/b", "--no-wait").exit()).isEqualTo(ofCommit);
    assertThat(shell.run("rollback", "a/b", "--no-wait").exit()).isEqualTo(ofRollback);
    assertThat(server.lines())
        .containsExactly(
            "POST /v1/transactions/a%2Fb/commit?wait_seconds=0",
            "POST /v1/transactions/a%2Fb/rollback?wait_seconds=0");
  }

  @Test
  void aCommitIsFollowedByItsIdAndShowsItsTablesAndStatements() {
    server.answer(Reply.DROP, Samples.running(ID), COMMITTED);

    assertThat(shell.run("commit", "nightly").out())
        .isEqualTo(
            """
            TRANSACTION committed
              name         nightly
              table        main.default.a: 2 rows updated (snapshot 7)
              table        main.default.b
              1.           UPDATE main.default.a: 2 rows updated
              2.           INSERT main.default.b: failed
              statement    0b9f6a52-7c1e-4d0a-9a55-3f1c2d4e5f60
            """);
    assertThat(server.last().line()).startsWith("GET /v1/statements/" + ID);
  }

  @Test
  void withTheServerDownACommitsOutcomeIsUnknown() {
    server.close();

    assertThat(shell.run("commit", "nightly").exit()).isEqualTo(3);
  }

  @Test
  void onlyAFileOrStandardInputIsAScript() throws IOException {
    server.otherwise(request -> Reply.ok(COMMITTED));
    Files.writeString(shell.directory.resolve("a.sql"), "A; B");
    shell.input = new ByteArrayInputStream("A; B".getBytes(UTF_8));

    shell.run("sql", "-f", "a.sql");
    shell.run("sql");
    shell.run("sql", "A; B");

    assertThat(server.requests())
        .map(request -> request.json().path("script").asBoolean())
        .containsExactly(true, true, false);
  }

  @Test
  void aScriptThatLandedSucceedsEvenIfItsRowsAreLost() {
    server.answer(
        COMMITTED.withResult(Samples.page("[[\"1\", \"a\"]]", "/v1/p2")),
        Reply.refusal(ErrorCode.NOT_FOUND, "Expired."));

    Result result = shell.run("sql", "BEGIN; A; B; COMMIT");

    assertThat(result.exit()).isZero();
    assertThat(result.out()).startsWith("TRANSACTION committed");
    assertThat(result.err()).contains("cut short", "Expired.");
  }

  @Test
  void statementsLoadsAndRowsNameTheirTransaction() {
    server.answer(Samples.staged(), Samples.staged(), new Reply(200, "", null));

    Result write = shell.run("sql", "DELETE FROM t", "--transaction", "n");
    shell.run("load", "t", "-", "--transaction", "n");
    shell.run("table", "rows", "t", "--stream", "--transaction", "n");

    assertThat(write.exit()).isZero();
    assertThat(write.out()).contains("lands if its transaction commits");
    assertThat(server.requests().get(0).json().path("transaction").asText()).isEqualTo("n");
    assertThat(server.lines().subList(1, 3)).allMatch(line -> line.contains("&transaction=n"));
    assertThat(shell.run("sql", "DELETE FROM t", "--transaction", "").exit()).isEqualTo(2);
    assertThat(server.requests()).hasSize(3);
  }

  @Test
  void theOpenOnesAreListed() {
    server.answer(new StatementPage(List.of(Samples.transaction("\"state\": \"running\"")), null));

    assertThat(shell.run("transactions").out())
        .contains(ID + "  nightly  2026-01-31T10:00:00Z  ana", "main.default.a and 1 more");
  }
}
