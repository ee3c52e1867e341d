package io.junction.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** Runs a program to its end. */
final class Command {
  private Command() {}

  /** What it wrote to standard output. It must succeed. */
  static String run(Path directory, Map<String, String> environment, Object... line) {
    try {
      Path errors = Files.createTempFile(directory, "command-", ".err");
      ProcessBuilder command =
          new ProcessBuilder(Stream.of(line).map(Object::toString).toList())
              .directory(directory.toFile())
              .redirectError(errors.toFile());
      Process process = withOnly(command, environment).start();
      try {
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        int status = process.waitFor();
        assertThat(status).as("%s%n%s%s", line[0], output, Files.readString(errors)).isZero();
        return output.strip();
      } finally {
        process.destroyForcibly();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Gives a command this JVM's Java and these variables, and none of the user's own settings. */
  static ProcessBuilder withOnly(ProcessBuilder command, Map<String, String> environment) {
    command.environment().keySet().removeIf(name -> name.matches("(JUNCTION|SPARK|HADOOP|AWS)_.*"));
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    command.environment().putAll(environment);
    return command;
  }

  static Path jdk(String tool) {
    return Path.of(System.getProperty("java.home"), "bin", tool);
  }
}
