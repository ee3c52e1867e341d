package io.junction.governed;

import io.junction.lab.Lake;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A table's data files on disk. */
final class DataFiles {
  private DataFiles() {}

  static List<Path> of(Lake lake, String table) {
    String directory = lake.upstreamName(table);
    return lake.inspector().files().stream()
        .filter(file -> file.startsWith(directory) && file.toString().endsWith(".parquet"))
        .map(lake.inspector().directory()::resolve)
        .toList();
  }

  /** Makes any read of the file fail. */
  static void spoil(Path file) {
    try {
      Files.write(file, new byte[(int) Files.size(file)]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
