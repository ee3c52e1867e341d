package example;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SYNC;

import io.junction.contract.Json;
import io.junction.contract.StatementRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The statements that are not known to have succeeded, each in a file named by its key. A real
 * backend would keep them in its own database, in the transaction that calls for the write.
 */
final class Outbox {
  private final Path directory;

  Outbox(Path directory) throws IOException {
    this.directory = Files.createDirectories(directory);
  }

  /** Makes the statement's key. Two equal deposits are two statements, and get two keys. */
  String add(StatementRequest statement) throws IOException {
    String key = UUID.randomUUID().toString();
    Path unfinished = directory.resolve("." + key);
    Files.writeString(unfinished, Json.write(statement), CREATE_NEW, SYNC);
    Files.move(unfinished, directory.resolve(key), ATOMIC_MOVE);
    return key;
  }

  List<String> keys() throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> !name.startsWith("."))
          .toList();
    }
  }

  StatementRequest statement(String key) throws IOException {
    return Json.read(Files.readString(directory.resolve(key)), StatementRequest.class);
  }

  void drop(String key) throws IOException {
    Files.deleteIfExists(directory.resolve(key));
  }
}
