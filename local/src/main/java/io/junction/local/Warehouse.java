package io.junction.local;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.junction.contract.Json;
import java.io.File;
import java.nio.file.Path;
import java.util.Set;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.filefilter.TrueFileFilter;
import org.apache.commons.io.function.Uncheck;

/** A stack's table files, read from the disk without asking Junction. */
record Warehouse(Path root) {
  Set<Path> files() {
    return FileUtils.listFiles(root.toFile(), TrueFileFilter.TRUE, TrueFileFilter.TRUE).stream()
        .map(File::toPath)
        .collect(toSet());
  }

  /** The summary that Iceberg's metadata holds for a snapshot, or a missing node. */
  JsonNode summaryOf(long snapshotId) {
    return files().stream()
        .filter(file -> file.toString().endsWith(".metadata.json"))
        .map(file -> Uncheck.get(() -> Json.mapper().readTree(file.toFile())))
        .flatMap(metadata -> metadata.path("snapshots").valueStream())
        .filter(snapshot -> snapshot.path("snapshot-id").asLong() == snapshotId)
        .map(snapshot -> snapshot.path("summary"))
        .findFirst()
        .orElse(MissingNode.getInstance());
  }
}
