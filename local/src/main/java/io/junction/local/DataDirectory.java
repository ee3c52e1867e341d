package io.junction.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.function.Uncheck;

/** The directory that holds everything of one stack, locked against a second one. */
public final class DataDirectory implements AutoCloseable {
  /** Closing any channel to a file drops the whole process's lock on it, so we never open two. */
  private static final Set<Path> OPEN_IN_THIS_JVM = ConcurrentHashMap.newKeySet();

  private static final String LOCK = "stack.lock";

  private final Path root;
  private final FileChannel lock;

  private DataDirectory(Path root, FileChannel lock) {
    this.root = root;
    this.lock = lock;
  }

  /** Creates the directory if need be, and locks it until {@link #close} or the JVM's end. */
  public static DataDirectory open(Path path) {
    try {
      Path root = Files.createDirectories(path).toRealPath();
      Files.createDirectories(root.resolve("logs"));
      if (!OPEN_IN_THIS_JVM.add(root)) {
        throw inUse(root, Long.toString(ProcessHandle.current().pid()));
      }
      try {
        return new DataDirectory(root, lock(root));
      } catch (IOException | StackException e) {
        OPEN_IN_THIS_JVM.remove(root);
        throw e;
      }
    } catch (IOException e) {
      throw new StackException(
          "%s cannot be the data directory (%s). Choose another with --dir."
              .formatted(path, why(e)),
          e);
    }
  }

  /** Whether a stack is running in a directory, given by its real path. */
  static boolean isInUse(Path root) throws IOException {
    if (OPEN_IN_THIS_JVM.contains(root)) {
      return true;
    }
    try (FileChannel channel =
        FileChannel.open(root.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      return channel.tryLock() == null;
    }
  }

  public Path root() {
    return root;
  }

  /** A subdirectory, created if need be. */
  Path directory(String name) throws IOException {
    return Files.createDirectories(root.resolve(name));
  }

  Path logs() {
    return root.resolve("logs");
  }

  /** Replaces a file atomically and durably, with mode 600. */
  void writePrivately(String name, String content) {
    try {
      // A temporary file is created with mode 600.
      Path draft = Files.createTempFile(root, "." + name, null);
      Files.writeString(draft, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      Files.move(draft, root.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new StackException("Cannot write " + root.resolve(name) + " (" + why(e) + ").", e);
    }
  }

  /** Deletes a file or a directory with all in it, if it exists. Follows no link. */
  public static void deleteTree(Path path) {
    if (Files.notExists(path, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    try {
      PathUtils.delete(path);
    } catch (IOException e) {
      throw new StackException("Cannot delete " + path + " (" + why(e) + ").", e);
    }
  }

  @Override
  public synchronized void close() {
    if (lock.isOpen()) {
      Uncheck.run(lock::close);
      OPEN_IN_THIS_JVM.remove(root);
    }
  }

  private static FileChannel lock(Path root) throws IOException {
    Path file = root.resolve(LOCK);
    FileChannel channel =
        FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (channel.tryLock() == null) {
      channel.close();
      throw inUse(root, Files.readString(file).strip());
    }
    channel.truncate(0).write(UTF_8.encode(ProcessHandle.current().pid() + "\n"));
    return channel;
  }

  private static StackException inUse(Path root, String pid) {
    return new StackException(
        "A stack is already running in %s (process %s). Stop it, or choose another --dir."
            .formatted(root, pid));
  }

  private static String why(IOException e) {
    if (e instanceof AccessDeniedException) {
      return "permission denied on " + e.getMessage();
    }
    if (e instanceof NoSuchFileException) {
      return e.getMessage() + " cannot be created";
    }
    return e instanceof FileAlreadyExistsException
        ? e.getMessage() + " is not a directory"
        : String.valueOf(e.getMessage());
  }
}
