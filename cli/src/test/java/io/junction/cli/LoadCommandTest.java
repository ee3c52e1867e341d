package io.junction.cli;

import static io.junction.client.Samples.ID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.junction.client.FakeServer;
import io.junction.client.FakeServer.Reply;
import io.junction.client.Samples;
import io.junction.contract.QueryResult;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class LoadCommandTest {
  @AutoClose private FakeShell shell;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    shell = new FakeShell(directory);
  }

  @Test
  void standardInputIsSentAgainWholeUnderOneKey() {
    shell.input = new ByteArrayInputStream("id;n\n1;2,5\n".getBytes(UTF_8));
    shell.server.answer(Reply.DROP, Samples.committed(ID));

    FakeShell.Result result =
        shell.run(
            "load t - --mode upsert --by id,n --decimal comma --quote none --escape backslash --binary hex --transfer a&b --dry-run --max-affected-rows 9"
                .split(" "));

    assertThat(result.exit()).as(result.err()).isZero();
    assertThat(shell.server.lines())
        .hasSize(2)
        .containsOnly(
            "POST /v1/tables/t/rows?mode=upsert&key=id%2Cn&decimal=comma&quote=none&escape=backslash&binary=hex&transfer_id=a%26b&dry_run=true&max_affected_rows=9&timeout_seconds=3600&wait_seconds=1");
    assertThat(shell.server.requests())
        .extracting(FakeServer.Request::body)
        .containsOnly("id;n\n1;2,5\n");
    assertThat(shell.server.requests().get(0).header("Idempotency-Key"))
        .isNotBlank()
        .isEqualTo(shell.server.last().header("Idempotency-Key"));
  }

  @Test
  void theDryRunOfANewTableShowsItsTypesAndFirstRows() {
    shell.input = new ByteArrayInputStream("1;007\n".getBytes(UTF_8));
    List<QueryResult.Column> columns =
        List.of(new QueryResult.Column("id", "BIGINT"), new QueryResult.Column("zip", "STRING"));
    List<JsonNode> row = List.of(TextNode.valueOf("1"), TextNode.valueOf("007"));
    shell.server.answer(
        Samples.committed(ID).withResult(new QueryResult(columns, List.of(row), null, 30L, true)));

    FakeShell.Result result =
        shell.run(
            "load t - --mode create --delimiter semicolon --header false --columns id,zip --dry-run"
                .split(" "));

    assertThat(result.exit()).as(result.err()).isZero();
    assertThat(shell.server.lines().get(0))
        .contains("mode=create&delimiter=semicolon&header=false&columns=id%2Czip&dry_run=true");
    assertThat(result.out()).contains("with 30 rows", "id BIGINT", "zip STRING", "007");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--mode=append", "--json", "--no-wait"})
  void aDryRunThatOutlastsItsFirstAnswerStillShowsItsRows(String option) {
    shell.input = new ByteArrayInputStream("zip\n007\n".getBytes(UTF_8));
    List<QueryResult.Column> columns = List.of(new QueryResult.Column("zip", "STRING"));
    List<JsonNode> row = List.of(TextNode.valueOf("zip 007"));
    shell.server.answer(
        Samples.running(ID).withResult(new QueryResult(columns, List.of(row), null, 1L, false)));
    shell.server.answer(Samples.committed(ID));

    FakeShell.Result result = shell.run("load", "t", "-", "--dry-run", option);

    assertThat(result.err()).isEmpty();
    assertThat(result.out()).contains("zip 007").doesNotContain("would be created");
  }

  @Test
  void aNamedPipeIsSentWhole() throws Exception {
    String rows = "id\n" + "1234567\n".repeat(1500);
    Files.writeString(shell.directory.resolve("rows.csv"), rows);
    shell.server.answer(Samples.committed(ID));
    assertThat(inDirectory("mkfifo pipe").waitFor()).isZero();
    Process writer = inDirectory("exec cat rows.csv > pipe");

    try {
      FakeShell.Result result = shell.run("load", "t", "pipe");

      assertThat(result.exit()).as(result.err()).isZero();
      assertThat(shell.server.last().body().length()).isEqualTo(rows.length());
    } finally {
      writer.destroyForcibly();
    }
  }

  @Test
  void inputThatBreaksOffIsNotLoadedInPart() {
    InputStream broken =
        new InputStream() {
          @Override
          public int read() throws IOException {
            throw new IOException("Connection reset");
          }

          @Override
          public int read(byte[] into, int offset, int length) throws IOException {
            return read();
          }
        };
    shell.input =
        new SequenceInputStream(new ByteArrayInputStream("id\n1\n".getBytes(UTF_8)), broken);
    shell.server.answer(Samples.committed(ID));

    FakeShell.Result result = shell.run("load", "t", "-");

    assertThat(shell.server.lines()).isEmpty();
    assertThat(result.exit()).isEqualTo(Exit.FAILED);
    assertThat(result.err()).contains("Connection reset");
  }

  @Test
  void aMistakeSendsNothing() {
    assertThat(shell.run("load", "t", "absent.csv").err()).contains("absent.csv is not a file");
    assertThat(shell.run("load", "t", "-", "--by", "id").err()).contains("--mode upsert");
    assertThat(shell.run("load", "t", "-", "--mode", "merge").exit()).isEqualTo(Exit.USAGE);
    assertThat(shell.server.requests()).isEmpty();
  }

  private Process inDirectory(String command) throws IOException {
    return new ProcessBuilder("sh", "-c", command).directory(shell.directory.toFile()).start();
  }
}
