package io.junction.local;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A stack's table files, read from the disk without asking Junction. */
record Warehouse(Path root) {
  Set<Path> files() {
    try (Stream<Path> tree = Files.walk(root)) {
      return tree.filter(Files::isRegularFile).collect(toSet());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The summary that Iceberg's metadata holds for a snapshot. */
  Optional<JsonNode> summaryOf(long snapshotId) {
    return files().stream()
        .filter(file -> file.toString().endsWith(".metadata.json"))
        .flatMap(file -> read(file).path("snapshots").valueStream())
        .filter(snapshot -> snapshot.path("snapshot-id").asLong() == snapshotId)
        .map(snapshot -> snapshot.path("summary"))
        .findFirst();
  }

  private static JsonNode read(Path file) {
    try {
      return Json.mapper().readTree(file.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
