package io.junction.local;

import com.fasterxml.jackson.core.JacksonException;
import io.junction.contract.Json;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Notices a data directory that was moved or copied. Iceberg's metadata holds absolute paths, so
 * its tables would be unreadable, or would be written to in the original.
 */
final class MovedTables {
  private MovedTables() {}

  /** Fails unless the location of each table in the warehouse leads to that table's directory. */
  static void refuse(Path root) {
    try {
      for (Path workspace : children(root.resolve("warehouse"), "*")) {
        for (Path table : children(workspace, "ds_*")) {
          Optional<Path> recorded = recordedLocation(table);
          if (recorded.isPresent()
              && recorded.get().endsWith(root.relativize(table))
              && !(Files.exists(recorded.get()) && Files.isSameFile(recorded.get(), table))) {
            throw new StackException(
                "The data directory %s was moved or copied from %s, and its tables still name their files there. Move it back, or make that path a symbolic link to it. To move a stack, use `junction backup` and `junction recover`."
                    .formatted(root, recorded.get().resolve("../../..").normalize()));
          }
        }
      }
    } catch (IOException e) {
      throw new StackException("Cannot read the tables in " + root + " (" + e + ").", e);
    }
  }

  /** From its oldest metadata file, which is the smallest. */
  private static Optional<Path> recordedLocation(Path table) throws IOException {
    List<Path> files = children(table.resolve("metadata"), "*.metadata.json");
    if (files.isEmpty()) {
      return Optional.empty();
    }
    try {
      String location =
          Json.mapper().readTree(Collections.min(files).toFile()).path("location").asText();
      return Optional.of(Path.of(location.replaceFirst("^file:", "")));
    } catch (JacksonException compressedOrDamaged) {
      return Optional.empty();
    }
  }

  private static List<Path> children(Path directory, String glob) throws IOException {
    List<Path> children = new ArrayList<>();
    if (Files.isDirectory(directory)) {
      try (DirectoryStream<Path> found = Files.newDirectoryStream(directory, glob)) {
        found.forEach(children::add);
      }
    }
    return children;
  }
}
