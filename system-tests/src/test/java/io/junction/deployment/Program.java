package io.junction.deployment;

import io.junction.local.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A server that a script of the archive starts. */
record Program(
    Path directory, List<String> line, Map<String, String> environment, BooleanSupplier up)
    implements io.junction.local.ServerProgram {
  /** These processes live for a minute, on two cores. */
  static final String SHORT_LIVED =
      String.join(" ", Programs.SHORT_LIVED_FLAGS) + " -XX:+UseSerialGC";

  @Override
  public ProcessBuilder command() {
    return Command.withOnly(new ProcessBuilder(line).directory(directory.toFile()), environment);
  }

  @Override
  public boolean ready() {
    return up.getAsBoolean();
  }
}
