package io.junction.cli;

import static io.junction.client.Samples.ID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.cli.FakeShell.Result;
import io.junction.client.FakeServer;
import io.junction.client.FakeServer.Reply;
import io.junction.client.Samples;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class SqlCommandTest {
  private static final String WRITE = "INSERT INTO t VALUES (1), (2)";

  @AutoClose private FakeShell shell;
  private FakeServer server;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    shell = new FakeShell(directory);
    server = shell.server;
  }

  @Test
  void aWriteIsFollowedToItsOutcome() {
    server.answer(Reply.DROP, Samples.running(ID), Samples.committed(ID));

    assertThat(shell.run("sql", WRITE))
        .isEqualTo(
            new Result(
                0,
                """
            INSERT committed: 2 rows inserted
              table        main.default.t
              snapshot     9007199254740993
              statement    0b9f6a52-7c1e-4d0a-9a55-3f1c2d4e5f60
            """,
                ""));
  }

  @Test
  void optionsReachTheRequest() {
    server.answer(Samples.committed(ID));
    String sql = "-- a=b\n" + WRITE;

    shell.run(
        "sql",
        sql,
        "--key",
        "@k",
        "--namespace",
        "a.b",
        "--timeout",
        "5m",
        "--user",
        "bo",
        "-p",
        "n=7");

    assertThat(Json.read(server.last().body(), StatementRequest.class))
        .isEqualTo(
            StatementRequest.of(sql)
                .inNamespace("a.b")
                .withTimeout(Duration.ofMinutes(5))
                .withParameters(Map.of("n", 7)));
    assertThat(server.last().header("Idempotency-Key")).isEqualTo("@k");
    assertThat(server.last().header("Junction-User")).isEqualTo("bo");
  }

  @Test
  void sqlComesFromAFileOrStandardInput() throws IOException {
    server.otherwise(request -> Reply.ok(Samples.committed(ID)));
    Files.writeString(shell.directory.resolve("a.sql"), "SELECT 'é'", StandardCharsets.UTF_16);

    shell.run("sql", "-f", "a.sql");
    shell.input = new ByteArrayInputStream("SELECT 2".getBytes(UTF_8));
    shell.run("sql");
    shell.input = new ByteArrayInputStream("SELECT 3".getBytes(UTF_8));
    shell.run("sql", "-f", "-");

    assertThat(server.requests())
        .map(r -> r.json().path("sql").asText())
        .containsExactly("SELECT 'é'", "SELECT 2", "SELECT 3");
    assertThat(shell.run("sql", "-f", "missing.sql").err())
        .contains("There is no file", "missing.sql");
  }

  @Test
  void sqlComesFromANamedPipe() throws Exception {
    server.answer(Samples.committed(ID));
    String pipe = shell.directory.resolve("pipe").toString();
    assertThat(new ProcessBuilder("mkfifo", pipe).start().waitFor()).isZero();
    Process writer =
        new ProcessBuilder("sh", "-c", "printf %s \"$1\" > \"$0\"", pipe, WRITE).start();

    try {
      Result result = shell.run("sql", "-f", "pipe");

      assertThat(result.exit()).as(result.err()).isZero();
      assertThat(server.last().json().path("sql").asText()).isEqualTo(WRITE);
    } finally {
      writer.destroyForcibly();
    }
  }

  @Test
  void aQueryPrintsAllPagesAsOneTable() {
    server.answer(
        Samples.query(Samples.page("[[\"1\", \"東京\"], [\"200\", null]]", "/v1/p2")),
        Samples.page("[[\"3\", \"a\\u001b[2J\\nb\"], [\"4\", {\"x\": [1.50]}]]", null));

    assertThat(shell.run("sql", "SELECT * FROM t").out())
        .isEqualTo(
            """
             id  name
            ───  ─────────────
              1  東京
            200  NULL
              3  a\\u001B[2J\\nb
              4  {"x":[1.50]}
            (4 rows)
            """);
  }

  @Test
  void jsonHoldsAllRowsUnchangedAndNoRawControlCharacter() {
    String rows = "[[\"2\", \"\\u009b\\u202e\\u001b\\\\\"]]";
    server.answer(Samples.query(Samples.page("[]", "/v1/p2")), Samples.page(rows, null));

    Result result = shell.run("sql", "--json", "SELECT * FROM t");

    assertThat(Json.read(result.out(), Statement.class))
        .isEqualTo(Samples.query(Samples.page(rows, null)));
    assertThat(result.out().strip()).matches("[ -~]+");
  }

  @Test
  void aLostPageIsAnErrorAndLeavesNoValidJson() {
    server.answer(
        Samples.query(Samples.page("[[\"1\", \"a\"]]", "/v1/p2")),
        Reply.refusal(ErrorCode.NOT_FOUND, "Expired."));

    Result result = shell.run("sql", "--json", "SELECT * FROM t");

    assertThat(result.exit()).isEqualTo(1);
    assertThat(result.err()).contains("Expired.");
    assertThatThrownBy(result::json).isInstanceOf(UncheckedIOException.class);
  }

  @Test
  void failuresAndRefusalsExitWithOne() {
    server.answer(
        Samples.failed(ID, "Bad \033]0;x\007 value"),
        Reply.refusal(ErrorCode.PLAN_FAILED, "Line 1\033[2J."));

    Result failed = shell.run("sql", WRITE);
    Result refused = shell.run("sql", "SELEC", "--json");

    assertThat(List.of(failed.exit(), refused.exit())).containsOnly(1);
    assertThat(failed.err()).contains("INSERT failed, and nothing was written", "SQLSTATE 22012");
    assertThat(refused.json().path("code").asText()).isEqualTo("plan-failed");
    assertThat(failed.err() + refused.err()).doesNotContain("\033", "\007");
  }

  @Test
  void anUnknownOutcomeExitsWithThree() {
    server.answer(Samples.running(ID), Reply.refusal(ErrorCode.INTERNAL, "Error id 7."));

    Result detached = shell.run("sql", WRITE, "--no-wait");
    Result broken = shell.run("sql", WRITE);

    assertThat(List.of(detached.exit(), broken.exit())).containsOnly(3);
    assertThat(detached.out()).contains("status " + ID);
    assertThat(broken.err()).contains(server.last().header("Idempotency-Key"));
  }

  @Test
  void aServerThatIsDownIsAFailureOnlyIfNoEarlierRunCanHaveWritten() {
    server.close();

    Result fresh = shell.run("sql", WRITE);

    assertThat(fresh.exit()).isEqualTo(1);
    assertThat(fresh.err()).contains("Nothing was sent.", "./junction up");
    assertThat(shell.run("sql", WRITE, "--key", "k").exit()).isEqualTo(3);
    assertThat(shell.run("status", ID.toString()).exit()).isEqualTo(3);
  }

  @Test
  void progressShowsOnATerminalAndIsErased() {
    shell.terminal = true;
    server.answer(Samples.running(ID), Samples.committed(ID));

    assertThat(shell.run("sql", WRITE).err()).contains("INSERT: execute").endsWith("\r\033[K");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ctrlCCancelsAndReportsTheTrueOutcome(boolean inTime) {
    server.otherwise(
        request -> {
          if (request.line().equals("POST /v1/statements")) {
            shell.pressCtrlC();
          } else if (request.line().startsWith("GET")) {
            return Reply.ok(inTime ? Samples.cancelled(ID) : Samples.committed(ID));
          }
          return Reply.ok(Samples.running(ID));
        });

    Result result = shell.run("sql", WRITE);

    assertThat(server.lines()).contains("POST /v1/statements/" + ID + "/cancel");
    assertThat(result.exit()).isEqualTo(inTime ? 1 : 0);
    assertThat(result.err())
        .contains(inTime ? "was cancelled" : "committed before it could be cancelled");
  }

  @Test
  void aSecondCtrlCLeavesWithTheOutcomeUnknown() {
    server.otherwise(
        request -> {
          if (request.line().startsWith("POST")) {
            shell.pressCtrlC();
          }
          return Reply.ok(Samples.running(ID));
        });

    Result result = shell.run("sql", WRITE);

    assertThat(result.exit()).isEqualTo(3);
    assertThat(result.out()).contains("status " + ID);
  }

  @Test
  void afterCtrlCAWriteThatWasNotAcceptedIsNotSentAgain() {
    server.otherwise(
        request -> {
          server.answer(Samples.committed(ID));
          shell.pressCtrlC();
          return Reply.refusal(ErrorCode.UNAVAILABLE, "Away.");
        });

    assertThat(shell.run("sql", WRITE).exit()).isEqualTo(3);
    assertThat(server.requests()).hasSize(1);
  }
}
