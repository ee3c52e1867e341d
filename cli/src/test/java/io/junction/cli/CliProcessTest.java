package io.junction.cli;

import static io.junction.client.Samples.ID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.junction.client.FakeServer;
import io.junction.client.FakeServer.Reply;
import io.junction.client.Samples;
import io.junction.contract.QueryResult;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a real process shows. Temporal is left off its class path. */
@Timeout(180)
class CliProcessTest {
  @AutoClose private final FakeServer server = new FakeServer();
  private Process process;

  @AfterEach
  void stop() {
    process.destroyForcibly();
  }

  @Test
  void aMillionRowsPassThroughASmallHeap() throws Exception {
    String rows = Collections.nCopies(10_000, "[\"1\", \"a name of some length\"]").toString();
    Reply more = Reply.ok(Samples.page(rows, "/v1/more"));
    server.answer(Samples.query(Samples.page(rows, "/v1/more")));
    server.answer(Collections.nCopies(98, more).toArray());
    server.answer(Samples.page(rows, null));

    start("sql", "SELECT * FROM t");

    assertThat(process.inputReader(UTF_8).lines().reduce((earlier, later) -> later))
        .contains("(1,000,000 rows)");
    assertThat(process.waitFor()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sql SELECT", "sql SELECT --json"})
  void pagingStopsQuietlyWhenNobodyReads(String command) throws Exception {
    QueryResult endless =
        Samples.page(Collections.nCopies(1000, "[\"1\", \"a\"]").toString(), "/v1/more");
    server.answer(Samples.query(endless));
    server.otherwise(request -> Reply.ok(endless));

    start(command.split(" ", -1));
    process.getInputStream().close();

    assertThat(process.errorReader(UTF_8).lines()).isEmpty();
    assertThat(process.waitFor()).isZero();
    assertThat(server.lines()).startsWith("POST /v1/statements");
  }

  @Test
  void aStreamEndsQuietlyWhenItsReaderHasEnough() throws Exception {
    server.answer(new Reply(200, "{\"id\":1}\n".repeat(200_000), null));

    start("table", "rows", "t", "--stream");
    try (BufferedReader rows = process.inputReader(UTF_8)) {
      assertThat(rows.readLine()).isEqualTo("{\"id\":1}");
    }

    assertThat(process.errorReader(UTF_8).lines()).isEmpty();
    assertThat(process.waitFor()).isZero();
  }

  @Test
  void aClosedPipeLeavesAStatementsStatusAlone() throws Exception {
    server.answer(Samples.running(ID));

    start("sql", "INSERT", "--no-wait");
    process.getInputStream().close();

    assertThat(process.errorReader(UTF_8).lines()).isEmpty();
    assertThat(process.waitFor()).isEqualTo(Exit.UNKNOWN);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFullDiskIsReported() throws Exception {
    server.answer(new Reply(200, "{\"id\":1}\n", null));

    process =
        command("table", "rows", "t", "--stream").redirectOutput(new File("/dev/full")).start();

    assertThat(process.errorReader(UTF_8).lines())
        .singleElement()
        .asString()
        .contains("its answer was not written");
    assertThat(process.waitFor()).isEqualTo(Exit.FAILED);
  }

  @Test
  void sigintCancelsTheStatement() throws Exception {
    String cancel = "POST /v1/statements/" + ID + "/cancel";
    server.otherwise(
        request ->
            Reply.ok(
                server.lines().contains(cancel) ? Samples.cancelled(ID) : Samples.running(ID)));
    start("sql", "INSERT INTO t VALUES (1)");
    await().atMost(Duration.ofMinutes(1)).until(() -> !server.requests().isEmpty());

    new ProcessBuilder("sh", "-c", "kill -INT " + process.pid()).start().waitFor();

    assertThat(
            Stream.concat(process.inputReader(UTF_8).lines(), process.errorReader(UTF_8).lines()))
        .contains("INSERT was cancelled, and nothing was written");
    assertThat(process.waitFor()).isEqualTo(1);
  }

  private void start(String... args) throws IOException, InterruptedException {
    process = command(args).start();
  }

  private ProcessBuilder command(String... args) throws IOException, InterruptedException {
    String classPath =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.contains("/io/temporal/") && !entry.contains("/io/grpc/"))
            .collect(joining(File.pathSeparator));
    List<String> command = new ArrayList<>();
    // A build that runs as a background job hands down an ignored SIGINT. GNU env can undo that.
    if (new ProcessBuilder("env", "--default-signal=INT", "true").start().waitFor() == 0) {
      command.addAll(List.of("env", "--default-signal=INT"));
    }
    command.addAll(
        List.of(
            System.getProperty("java.home") + "/bin/java",
            "-Xmx32m",
            "-cp",
            classPath,
            Cli.class.getName()));
    command.addAll(List.of(args));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder
        .environment()
        .putAll(Map.of("JUNCTION_URL", server.url().toString(), "JUNCTION_TOKEN", "t"));
    return builder;
  }
}
