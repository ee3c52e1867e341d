package io.junction.local;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Hard links to the warehouse's files, which keep them for a backup while upkeep deletes them.
 * Iceberg never changes a file that it has finished.
 */
final class WarehouseLinks implements AutoCloseable {
  private static final String DIRECTORY = "backup-links";

  private final Path root;
  private final FileChannel lock;
  private final List<String> names = new ArrayList<>();

  /** Fails if another backup of the directory is running. */
  WarehouseLinks(Path root) throws IOException {
    this.root = root;
    lock =
        FileChannel.open(
            root.resolve("backup.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (lock.tryLock() == null) {
      lock.close();
      throw new StackException("Another backup of " + root + " is running. Wait for it.");
    }
    deleteLeftovers(root);
  }

  /** A backup that was killed leaves links, which would keep erased rows on the disk. */
  static void deleteLeftovers(Path root) {
    DataDirectory.deleteTree(root.resolve(DIRECTORY));
  }

  /** While the database cannot change, a file that goes away is one that nothing needs. */
  void make() throws IOException {
    Files.walkFileTree(
        root.resolve("warehouse"),
        Set.of(FileVisitOption.FOLLOW_LINKS),
        Integer.MAX_VALUE,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            try {
              // Hadoop does without its checksums, and a file that is rewritten would fail them.
              if (!file.getFileName().toString().matches("\\..*\\.crc")) {
                link(file);
              }
              return FileVisitResult.CONTINUE;
            } catch (IOException e) {
              return visitFileFailed(file, e);
            }
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            if (e instanceof NoSuchFileException) {
              return FileVisitResult.CONTINUE;
            }
            throw e;
          }
        });
  }

  void writeTo(BackupFile.Entries entries) throws IOException {
    for (String name : names) {
      entries.add(name, out -> Files.copy(root.resolve(DIRECTORY).resolve(name), out));
    }
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      deleteLeftovers(root);
    }
  }

  private void link(Path file) throws IOException {
    String name = root.relativize(file).toString();
    Path link = root.resolve(DIRECTORY).resolve(name);
    Files.createDirectories(requireNonNull(link.getParent()));
    try {
      Files.createLink(link, file.toRealPath());
    } catch (FileSystemException noHardLinks) {
      Files.copy(file, link);
    }
    names.add(name);
  }
}
