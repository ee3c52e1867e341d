package io.junction.upgrade;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.Json;
import io.junction.lab.Lab;
import io.junction.local.Build;
import io.junction.local.DataDirectory;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** A lab, not started, on the data that {@code src/test/upgrade/record} made with a release. */
final class ReleasedData implements AutoCloseable {
  /**
   * What the recorder noted.
   *
   * @param ids of the statements, by their keys
   * @param tokens by their principals
   * @param answers of the release's API, by their paths
   */
  record Recording(
      Map<String, UUID> ids,
      Map<String, String> tokens,
      Map<String, JsonNode> answers,
      Instant stoppedAt) {}

  /** Where it was recorded. Iceberg's metadata holds absolute paths. */
  private static final Path DIRECTORY = Path.of("/tmp/junction-upgrade");

  /** Moves every time in the ledger on, as if the release had stopped a moment ago. */
  private static final String CATCH_UP =
      """
      SET session_replication_role = replica;
      DO $$ DECLARE c record; BEGIN
        FOR c IN SELECT table_name, column_name FROM information_schema.columns
            WHERE table_schema = 'junction' AND data_type = 'timestamp with time zone' LOOP
          EXECUTE format('UPDATE junction.%1$I SET %2$I = %2$I + $1', c.table_name, c.column_name)
            USING now() - timestamptz 'STOPPED';
        END LOOP;
      END $$
      """;

  final Lab lab;
  final Recording recording;
  private final FileChannel lock;

  ReleasedData(String release) throws IOException {
    // Another build on this machine may be using the directory.
    lock = FileChannel.open(Path.of(DIRECTORY + ".lock"), CREATE, WRITE);
    lock.lock();
    DataDirectory.deleteTree(DIRECTORY);
    try (FileSystem zip =
        FileSystems.newFileSystem(
            Build.root().resolve("system-tests/src/test/upgrade/" + release + ".zip"))) {
      copy(zip.getPath("/"), DIRECTORY);
    }
    recording = Json.read(Files.readString(DIRECTORY.resolve("recording.json")), Recording.class);
    lab = new Lab(DIRECTORY);
  }

  void restoreDatabase() throws IOException, SQLException {
    lab.stack().postgres().start();
    try (Connection connection = lab.jdbc();
        Statement statement = connection.createStatement()) {
      statement.execute(Files.readString(DIRECTORY.resolve("database.sql")));
      statement.execute(CATCH_UP.replace("STOPPED", recording.stoppedAt().toString()));
    }
  }

  /** Leaves the logs in {@code target/upgrade-logs}. */
  @Override
  public void close() throws IOException {
    try (lock) {
      lab.close();
      Path logs = Build.root().resolve("system-tests/target/upgrade-logs");
      DataDirectory.deleteTree(logs);
      copy(DIRECTORY.resolve("logs"), logs);
      DataDirectory.deleteTree(DIRECTORY);
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> tree = Files.walk(from)) {
      for (Path entry : tree.toList()) {
        Files.copy(entry, to.resolve(from.relativize(entry).toString()));
      }
    }
  }
}
