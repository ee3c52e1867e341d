package io.junction.local;

import io.junction.contract.Text;
import io.temporal.testing.TemporalDevServerOptions;
import io.temporal.testing.internal.devserver.TemporalDevServerDownloader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Finds the Temporal CLI, which holds the development server, or installs it. */
final class TemporalBinary {
  private static final String CACHED = "temporal-cli";

  private TemporalBinary() {}

  static Path find(Consumer<String> notices) {
    return Programs.onPath("temporal").orElseGet(() -> cachedOrInstalled(notices));
  }

  private static Path cachedOrInstalled(Consumer<String> notices) {
    try {
      return Programs.cached(CACHED, target -> install(target, notices)).resolve("temporal");
    } catch (IOException e) {
      throw new StackException(
          "The Temporal CLI is not on the PATH and could not be installed.\n"
              + e.getMessage()
              + "\nInstall it with `brew install temporal` or `conda install -c conda-forge"
              + " temporalio-cli`, or as https://docs.temporal.io/cli says, and try again.",
          e);
    }
  }

  private static void install(Path target, Consumer<String> notices) throws IOException {
    Path scratch = target.resolve("scratch");
    // It is one self-contained file.
    Files.copy(
        obtain(scratch, notices), target.resolve("temporal"), StandardCopyOption.COPY_ATTRIBUTES);
    DataDirectory.deleteTree(scratch);
  }

  /** From conda-forge if a tool for it is installed, or else by download. */
  private static Path obtain(Path prefix, Consumer<String> notices) throws IOException {
    StringBuilder failures = new StringBuilder();
    for (String name : List.of("micromamba", "mamba", "conda")) {
      Optional<Path> tool = Programs.onPath(name);
      if (tool.isEmpty()) {
        continue;
      }
      notices.accept("Installing the Temporal CLI from conda-forge with " + name + ", once.");
      Programs.Result result =
          Programs.run(
              new ProcessBuilder(
                  tool.get().toString(),
                  "create",
                  "--yes",
                  "--quiet",
                  "--prefix=" + prefix,
                  "--override-channels",
                  "--channel=conda-forge",
                  "temporalio-cli"));
      Path binary = prefix.resolve("bin/temporal");
      if (result.succeeded() && Files.isExecutable(binary)) {
        return binary;
      }
      failures.append("  %s: %s\n".formatted(name, Text.shorten(result.output(), 500)));
      DataDirectory.deleteTree(prefix);
    }
    notices.accept("Downloading the Temporal CLI, once.");
    try {
      return TemporalDevServerDownloader.prepare(
          TemporalDevServerOptions.newBuilder()
              .setDownloadDestination(Files.createDirectories(prefix).toString())
              .build());
    } catch (RuntimeException e) {
      throw new IOException(failures + "  download: " + e.getMessage(), e);
    }
  }
}
