package io.junction.bench;

import static java.nio.file.FileVisitResult.CONTINUE;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;

/** What a table's directory holds, whether the table refers to it or not. */
record StorageUse(Map<Kind, Amount> byKind) {
  static final double MIB = 1 << 20;

  /** A checksum file counts as its file does. */
  enum Kind {
    DATA,
    MANIFESTS,
    MANIFEST_LISTS,
    METADATA_FILES;

    static Kind of(Path file) {
      String name = file.getFileName().toString();
      if (name.contains(".metadata.json")) {
        return METADATA_FILES;
      } else if (!file.endsWith(Path.of("metadata", name))) {
        return DATA;
      }
      return name.contains("snap-") ? MANIFEST_LISTS : MANIFESTS;
    }
  }

  record Amount(long files, long bytes) {
    Amount plus(Amount other) {
      return new Amount(files + other.files, bytes + other.bytes);
    }
  }

  static StorageUse of(Path table) {
    Map<Kind, Amount> byKind = new EnumMap<>(Kind.class);
    var visitor =
        new SimpleFileVisitor<Path>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            int files = file.toString().endsWith(".crc") ? 0 : 1;
            byKind.merge(Kind.of(file), new Amount(files, attributes.size()), Amount::plus);
            return CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            return e instanceof NoSuchFileException ? CONTINUE : super.visitFileFailed(file, e);
          }
        };
    Uncheck.apply(Files::walkFileTree, table, visitor);
    return new StorageUse(byKind);
  }

  /** The bytes of the metadata files alone, which is quick enough to ask between writes. */
  static long metadataBytes(Path table) throws IOException {
    long bytes = 0;
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(
            table.resolve("metadata"), file -> file.toString().contains(".metadata.json"))) {
      for (Path file : files) {
        // Unlike Files.size, this gives 0 for a file that upkeep has just deleted.
        bytes += file.toFile().length();
      }
    }
    return bytes;
  }

  /** All but the metadata files, which pile up between runs of upkeep and then go. */
  long lastingBytes() {
    return byKind.entrySet().stream()
        .filter(entry -> entry.getKey() != Kind.METADATA_FILES)
        .mapToLong(entry -> entry.getValue().bytes())
        .sum();
  }

  String text() {
    return byKind.entrySet().stream()
        .map(
            entry ->
                String.format(
                    Locale.ROOT,
                    "%s %.1f MiB in %d",
                    entry.getKey().name().toLowerCase(Locale.ROOT).replace('_', ' '),
                    entry.getValue().bytes() / MIB,
                    entry.getValue().files()))
        .collect(Collectors.joining(", "));
  }
}
