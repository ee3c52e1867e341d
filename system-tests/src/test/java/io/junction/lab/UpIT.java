package io.junction.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.Json;
import io.junction.local.Loopback;
import io.junction.local.Programs;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code ./junction up} and {@code ./junction demo} as a new user runs them. */
@OwnStack
class UpIT {
  @TempDir Path scratch;

  private final List<Process> started = new ArrayList<>();

  @AfterEach
  void stopWhatStillRuns() {
    started.forEach(Process::destroyForcibly);
  }

  @Test
  void theDemoPassesItsChecks() throws Exception {
    assertThat(run("demo"))
        .contains(
            "replayed",
            "the reply was lost",
            "no file is left",
            "statement 3 failed",
            "COMMIT interest",
            "checks passed");
  }

  @Test
  void upKeepsItsDataRestartsADeadChildAndLeavesNoneBehind() throws Exception {
    Path data = scratch.resolve("my data");
    Process first = up(data);
    run("sql", "--dir", data.toString(), "--key", "k", "CREATE TABLE t AS SELECT 'kept' AS s");
    assertThat(scratch.resolve("1.log"))
        .content()
        .contains(
            localJson(data).get("api").asText()
                + "/#token="
                + localJson(data).get("token").asText());
    String thrift = localJson(data).get("thrift").asText();
    assertThat(scratch.resolve("1.log")).content().contains("SQL port     " + thrift);
    assertThat(Loopback.accepts(Integer.parseInt(thrift.replace("127.0.0.1:", "")))).isTrue();
    assertThat(Files.getPosixFilePermissions(data.resolve("local.json")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    Process second = start("up", "--dir", data.toString(), "--port", "0");
    assertThat(second.waitFor()).isEqualTo(1);

    JsonNode before = localJson(data);
    ProcessHandle.of(before.at("/pids/temporal").asLong()).orElseThrow().destroyForcibly();
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> !localJson(data).get("pids").equals(before.get("pids")));
    assertThat(localJson(data).get("temporal")).isEqualTo(before.get("temporal"));
    stopAndExpectNoChild(data, first::destroy);
    first.waitFor();

    Process again = up(data);
    assertThat(
            run(
                "sql",
                "--dir",
                data.toString(),
                "--key",
                "k",
                "--json",
                "CREATE TABLE t AS SELECT 'kept' AS s"))
        .containsPattern("\"replayed\" ?: ?true");
    assertThat(run("sql", "--dir", data.toString(), "SELECT * FROM t")).contains("kept");
    stopAndExpectNoChild(data, again::destroyForcibly);
  }

  private Process up(Path data) throws IOException {
    Files.deleteIfExists(data.resolve("local.json"));
    Process up = start("up", "--dir", data.toString(), "--port", "0");
    await()
        .atMost(Duration.ofMinutes(3))
        .failFast(() -> !up.isAlive())
        .until(() -> Files.exists(data.resolve("local.json")));
    return up;
  }

  private static void stopAndExpectNoChild(Path data, Runnable stop) throws IOException {
    List<ProcessHandle> children =
        localJson(data)
            .get("pids")
            .valueStream()
            .map(pid -> ProcessHandle.of(pid.asLong()).orElseThrow())
            .toList();
    assertThat(children).hasSize(4);
    stop.run();
    // An orphan that nobody reaps stays listed, without a command.
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                children.stream()
                    .noneMatch(child -> child.isAlive() && child.info().command().isPresent()));
  }

  private static JsonNode localJson(Path data) throws IOException {
    return Json.read(Files.readString(data.resolve("local.json")), JsonNode.class);
  }

  private String run(String... arguments) throws Exception {
    Process process = start(arguments);
    int status = process.waitFor();
    String output = Files.readString(scratch.resolve(started.size() + ".log"));
    assertThat(status).as(output).isZero();
    return output;
  }

  private Process start(String... arguments) throws IOException {
    ProcessBuilder command =
        new Outside(URI.create("http://127.0.0.1:1"), "unused").command(arguments);
    command.environment().keySet().removeAll(List.of("JUNCTION_URL", "JUNCTION_TOKEN"));
    // These stacks end before the optimizing compiler would pay off.
    command.environment().put("JAVA_TOOL_OPTIONS", String.join(" ", Programs.SHORT_LIVED_FLAGS));
    Process process =
        command
            .redirectErrorStream(true)
            .redirectOutput(scratch.resolve((started.size() + 1) + ".log").toFile())
            .start();
    started.add(process);
    return process;
  }
}
