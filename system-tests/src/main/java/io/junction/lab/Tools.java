package io.junction.lab;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the programs that come from conda-forge or Debian, and not from Maven. */
public final class Tools {
  private Tools() {}

  /** The program on the PATH, or else where {@code .ci/run} installs it. */
  public static Optional<Path> find(String name) {
    String cache =
        requireNonNullElse(System.getenv("XDG_CACHE_HOME"), System.getenv("HOME") + "/.cache");
    return Stream.concat(
            Pattern.compile(File.pathSeparator)
                .splitAsStream(requireNonNullElse(System.getenv("PATH"), "")),
            Stream.of(cache + "/junction/ci-tools/bin"))
        .map(directory -> Path.of(directory, name).toAbsolutePath())
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  public static Path get(String name) {
    return find(name).orElseThrow(() -> new IllegalStateException(missing(name)));
  }

  static String missing(String name) {
    return "The program " + name + " is not installed. .ci/run installs it.";
  }
}
