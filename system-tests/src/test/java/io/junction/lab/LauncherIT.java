package io.junction.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.deployment.Shipped;
import io.junction.local.Build;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The {@code junction} script, as far as it works without a stack. */
class LauncherIT {
  @TempDir Path directory;

  private record Ended(int status, String output) {}

  @Test
  void keepsNonAsciiTextInAnAsciiLocaleThroughALinkElsewhere() throws Exception {
    Path link =
        Files.createSymbolicLink(directory.resolve("a link"), Build.root().resolve("junction"));
    // The shell makes the bytes, so that this JVM's own locale plays no part.
    ProcessBuilder command =
        new ProcessBuilder(
            "sh", "-c", "exec \"$0\" up --port \"$(printf '\\305\\274')\"", link.toString());
    command.environment().put("LC_ALL", "C");

    Ended ended = run(command);

    assertThat(ended.status()).isEqualTo(2);
    assertThat(ended.output()).contains("'ż'").doesNotContain("Building");
  }

  @Test
  void aClientCommandStartsFromArchivedClasses() throws Exception {
    ProcessBuilder command =
        new ProcessBuilder(Build.root().resolve("junction").toString(), "--help");
    assertThat(run(command).output()).startsWith("Usage: junction");

    command.environment().put("JAVA_TOOL_OPTIONS", "-Xlog:class+load");
    assertThat(run(command).output()).contains("io.junction.cli.Cli source: shared objects file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--version", "worker --version"})
  void printsTheVersionOfTheBuild(String arguments) throws Exception {
    ProcessBuilder command =
        new ProcessBuilder(
            "sh", "-c", "exec \"$0\" " + arguments, Build.root().resolve("junction").toString());

    assertThat(run(command)).isEqualTo(new Ended(0, "junction " + Shipped.version() + "\n"));
  }

  @ParameterizedTest
  @CsvSource({"1.8.0_402, 8", "11.0.22, 11", "20, 20", "25.0.1, 25"})
  void namesAJavaThatIsNotSupported(String release, int major) throws Exception {
    Path java = Files.createFile(Files.createDirectory(directory.resolve("bin")).resolve("java"));
    assertThat(java.toFile().setExecutable(true)).isTrue();
    Files.writeString(directory.resolve("release"), "JAVA_VERSION=\"" + release + "\"\n");

    Ended ended = helpWithJavaHome(directory);

    assertThat(ended.status()).isEqualTo(1);
    assertThat(ended.output()).contains("is Java " + major, "JDK 17 or 21");
  }

  @Test
  void namesAJavaHomeWithoutJava() throws Exception {
    Ended ended = helpWithJavaHome(directory);
    assertThat(ended.status()).isEqualTo(1);
    assertThat(ended.output()).contains("JAVA_HOME is " + directory);
  }

  private Ended helpWithJavaHome(Path home) throws Exception {
    ProcessBuilder command =
        new ProcessBuilder(Build.root().resolve("junction").toString(), "up", "--help");
    command.environment().put("JAVA_HOME", home.toString());
    return run(command);
  }

  private Ended run(ProcessBuilder command) throws Exception {
    Process process = command.directory(directory.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Ended(process.waitFor(), output);
  }
}
