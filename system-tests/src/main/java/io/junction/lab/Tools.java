package io.junction.lab;

import io.junction.local.Programs;
import java.nio.file.Path;
import java.util.Optional;

/** Finds the programs that come from conda-forge or Debian, and not from Maven. */
public final class Tools {
  private Tools() {}

  /** The program on the PATH, or else where {@code .ci/run} installs it. */
  public static Optional<Path> find(String name) {
    return Programs.onPath(name, Programs.cache().resolve("ci-tools/bin").toString());
  }

  public static Path get(String name) {
    return find(name).orElseThrow(() -> new IllegalStateException(missing(name)));
  }

  static String missing(String name) {
    return "The program " + name + " is not installed. .ci/run installs it.";
  }
}
