package io.junction.commit.storage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;

/**
 * Lists and deletes the files inside one table's location. On a mounted file system it does so
 * itself: Hadoop's client follows links, hides checksum files, and keeps quiet about failures.
 */
public final class TableFiles {
  /** A file, by its path from the location, which starts with a slash. */
  public record Listed(String path, long bytes, Instant modifiedAt) {}

  private static final String CHECKSUMS = ".crc";

  /** What Java reads for a byte of a name that it cannot decode. */
  private static final char UNDECODED = 0xFFFD;

  private final Storage storage;
  private final String location;
  private final Location home;
  private final @Nullable Path directory;

  public TableFiles(Storage storage, String location) {
    this.storage = storage;
    this.location = LocationUtil.stripTrailingSlash(location);
    this.home = Location.of(location).orElseThrow().real();
    this.directory = home.onDisk().orElse(null);
  }

  /** Leaves out links, and the checksums of a file that is there. Throws unless it saw all. */
  public void list(Consumer<Listed> action) {
    if (directory != null) {
      walk(directory, action, visited -> {});
      return;
    }
    for (FileInfo file : storage.ioOf(location).listPrefix(location + "/")) {
      boolean plain = S3Path.of(file.location()).map(S3Path::plain).orElse(true);
      if (plain && !file.location().endsWith("/")) {
        String path = Location.of(file.location()).orElseThrow().below(home);
        action.accept(new Listed(path, file.size(), Instant.ofEpochMilli(file.createdAtMillis())));
      }
    }
  }

  /** Throws unless all are gone. */
  public void delete(List<String> paths, Runnable heartbeat) {
    if (directory == null) {
      storage.ioOf(location).deleteFiles(paths.stream().map(path -> location + path).toList());
      return;
    }
    for (String path : paths) {
      heartbeat.run();
      Path file = Path.of(directory + path);
      // A link may have taken the place of a directory since the listing.
      if (Location.of(file.toString()).filter(at -> at.real().equals(at)).isPresent()) {
        Uncheck.get(() -> Files.deleteIfExists(file));
        Path checksums = file.resolveSibling("." + file.getFileName() + CHECKSUMS);
        if (Files.exists(checksums)) {
          Uncheck.get(() -> Files.deleteIfExists(checksums));
        }
      }
    }
  }

  /** The name of a partition's directory holds its values. */
  public void deleteEmptyDirectories(Runnable heartbeat) {
    if (directory != null) {
      walk(directory, file -> heartbeat.run(), this::deleteIfEmpty);
    }
  }

  private void deleteIfEmpty(Path inner) {
    if (!inner.equals(directory)) {
      Uncheck.get(
          () -> {
            try {
              return Files.deleteIfExists(inner);
            } catch (DirectoryNotEmptyException inUse) {
              return false;
            }
          });
    }
  }

  private static void walk(Path top, Consumer<Listed> onFile, Consumer<Path> afterDirectory) {
    var visitor =
        new SimpleFileVisitor<Path>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes about) {
            String path = "/" + top.relativize(file);
            if (about.isRegularFile()
                && path.indexOf(UNDECODED) < 0
                && checkedBy(file).filter(data -> Files.exists(data, NOFOLLOW_LINKS)).isEmpty()) {
              onFile.accept(new Listed(path, about.size(), about.lastModifiedTime().toInstant()));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            if (e instanceof NoSuchFileException && !file.equals(top)) {
              return FileVisitResult.CONTINUE;
            }
            throw e;
          }

          @Override
          public FileVisitResult postVisitDirectory(Path inner, @Nullable IOException e)
              throws IOException {
            if (e != null) {
              throw e;
            }
            afterDirectory.accept(inner);
            return FileVisitResult.CONTINUE;
          }
        };
    Uncheck.get(() -> Files.walkFileTree(top, visitor));
  }

  /** The file whose checksums Hadoop keeps in this one. */
  private static Optional<Path> checkedBy(Path file) {
    String name = String.valueOf(file.getFileName());
    int end = name.length() - CHECKSUMS.length();
    return name.startsWith(".") && name.endsWith(CHECKSUMS) && end > 1
        ? Optional.of(file.resolveSibling(name.substring(1, end)))
        : Optional.empty();
  }
}
