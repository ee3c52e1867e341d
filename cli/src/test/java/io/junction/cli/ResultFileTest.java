package io.junction.cli;

import static io.junction.client.Samples.ID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.junction.cli.FakeShell.Result;
import io.junction.client.FakeServer.Reply;
import io.junction.client.Samples;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ResultFileTest {
  private static final QueryResult PAGE = Samples.page("[[\"1\", \"a\"]]", null);
  private static final Statement QUERY = Samples.query(PAGE);
  private static final String CSV = "id,name\r\n1,\"é\u001B[2J\"\r\n";
  private static final Reply FILE = new Reply(200, CSV, null);

  @AutoClose private FakeShell shell;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    shell = new FakeShell(directory);
  }

  @Test
  void aPipeGetsTheFileAsItIs() {
    shell.server.answer(QUERY, FILE);

    assertThat(sql("--format csv")).isEqualTo(new Result(0, "", ""));
    assertThat(shell.outBytes.toString(UTF_8)).isEqualTo(CSV);
    assertThat(shell.server.last().line())
        .isEqualTo("GET /v1/statements/" + ID + "/result?format=csv");
  }

  @Test
  void aTerminalGetsNoControlCharacters() {
    shell.outIsTerminal = true;
    shell.server.answer(QUERY, FILE);

    assertThat(sql("--format csv").out()).isEqualTo("id,name\n1,\"é\\u001B[2J\"\n");
  }

  @Test
  void aSavedFileReplacesAnOlderOneAndStaysPrivate() throws IOException {
    Path file = Files.writeString(shell.directory.resolve("a.csv"), "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    shell.server.answer(QUERY, FILE);

    assertThat(sql("--format csv -o a.csv")).isEqualTo(new Result(0, "", ""));
    assertThat(Files.readString(file)).isEqualTo(CSV);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void aDownloadThatIsCutShortFailsAndReplacesNothing() throws IOException {
    Path file = Files.writeString(shell.directory.resolve("a.csv"), "old");
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          boolean cut = exchange.getRequestMethod().equals("GET");
          byte[] body = (cut ? CSV : Json.write(QUERY)).getBytes(UTF_8);
          exchange.sendResponseHeaders(200, cut ? 0 : body.length);
          exchange.getResponseBody().write(body);
          exchange.getResponseBody().flush();
          if (cut) {
            throw new IOException("The server drops the connection of a handler that throws");
          }
          exchange.close();
        });
    server.start();
    shell.environment.put("JUNCTION_URL", "http://127.0.0.1:" + server.getAddress().getPort());
    shell.environment.put("JUNCTION_TOKEN", "owner");
    try {
      assertThat(sql("--format csv").exit()).isEqualTo(Exit.FAILED);
      assertThat(sql("--format csv -o a.csv").exit()).isEqualTo(Exit.FAILED);
    } finally {
      server.stop(0);
    }

    assertThat(Files.readString(file)).isEqualTo("old");
    assertThat(shell.directory).isDirectoryNotContaining("glob:**.part");
  }

  @Test
  void aScriptThatLandedWithoutItsFileNeitherSucceedsNorFails() {
    Statement script =
        Samples.transaction("\"state\": \"succeeded\", \"outcome\": \"committed\", \"key\": \"k1\"")
            .withResult(PAGE);
    shell.server.answer(script, Reply.refusal(ErrorCode.NOT_FOUND, "It has expired."));

    Result result = sql("--format jsonl");

    assertThat(result.exit()).isEqualTo(Exit.UNKNOWN);
    assertThat(result.err()).contains("TRANSACTION committed", "It has expired.", "the key k1");
    assertThat(result.out()).isEmpty();
  }

  @Test
  void aWriteKeepsItsStatusAndPrintsNoFile() {
    shell.server.answer(Samples.committed(ID), Samples.failed(ID, "Division by zero"));

    Result write = sql("--format csv");
    assertThat(write.exit()).isEqualTo(Exit.SUCCESS);
    assertThat(write.err()).contains("INSERT committed", "no file was written");
    assertThat(write.out()).isEmpty();
    assertThat(sql("--format csv").exit()).isEqualTo(Exit.FAILED);
    assertThat(shell.server.lines()).allMatch(line -> line.startsWith("POST"));
  }

  @Test
  void aFullDiskIsAFailure() {
    shell.diskFull = true;
    shell.server.answer(QUERY, FILE);

    Result result = sql("--format csv");

    assertThat(result.exit()).isEqualTo(Exit.FAILED);
    assertThat(result.err()).containsOnlyOnce("No space left on device");
  }

  @Test
  void rowsThatAreLeftOutAreAWarning() {
    Statement cut = Samples.query(new QueryResult(PAGE.columns(), PAGE.rows(), null, 1L, true));
    shell.server.answer(cut, cut, FILE);

    assertThat(sql("--max-rows 1").err()).contains("more rows than --max-rows");
    assertThat(shell.server.last().json().path("max_rows").asInt()).isEqualTo(1);
    assertThat(sql("--max-rows 1 --format csv").err()).contains("more rows than --max-rows");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--format xlsx",
        "--format parquet",
        "--format csv --json",
        "--format csv --no-wait",
        "-o a.csv",
        "--format csv -o .junction",
        "--format csv -o missing/a.csv"
      })
  void whatCannotBeWrittenRunsNothing(String options) {
    shell.outIsTerminal = true;

    assertThat(sql(options).exit()).isEqualTo(Exit.USAGE);
    assertThat(shell.server.requests()).isEmpty();
  }

  private Result sql(String options) {
    return shell.run(("sql SELECT " + options).split(" ", -1));
  }
}
