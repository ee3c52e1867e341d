package io.junction.local;

import io.junction.contract.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code junction backup}. */
@Command(
    name = "backup",
    description = {
      "Writes a local stack's ledger, tables and secrets to one file, as they are at one moment.",
      "The stack may be running. Keep the file private: it is not encrypted."
    })
final class Backup extends StackCommand {
  /** Before this one, the default catalog was outside the schema that is dumped. */
  private static final int OLDEST_SCHEMA = 10;

  @Parameters(paramLabel = "FILE", description = "The backup to write. It must not exist.")
  private Path file;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      defaultValue = ".junction",
      description = "The stack's data directory. Default: ${DEFAULT-VALUE}.")
  private Path dir;

  @Override
  public Integer call() {
    Path target = file.toAbsolutePath().normalize();
    if (!Files.isDirectory(dir.resolve("postgres/data"))) {
      throw new StackException(dir + " holds no stack. Name its data directory with --dir.");
    } else if (Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
      throw new StackException(file + " exists. Choose another name, or remove it first.");
    } else if (!Files.isDirectory(target.resolveSibling("."))) {
      throw new StackException(
          "There is no directory " + target.getParent() + ". Create it first.");
    }
    try {
      Path root = dir.toRealPath();
      String password = Secrets.in(root).postgresPassword();
      if (DataDirectory.isInUse(root)) {
        write(root, PostgresServer.jdbcUrlOfRunning(root, password), target);
      } else {
        try (OwnPostgres postgres = new OwnPostgres(root, password)) {
          MovedTables.refuse(root);
          write(root, postgres.jdbcUrl(), target);
        }
      }
    } catch (IOException | SQLException e) {
      throw new StackException(
          "The backup failed, and %s was not written: %s".formatted(file, e), e);
    }
    System.out.println("Backed up " + dir + " to " + file + ". It holds the stack's secrets.");
    return 0;
  }

  private static void write(Path root, String jdbcUrl, Path target)
      throws IOException, SQLException {
    try (WarehouseLinks files = new WarehouseLinks(root);
        DatabaseDump database = DatabaseDump.take(jdbcUrl, files::make)) {
      if (Integer.parseInt(database.schemaVersion()) < OLDEST_SCHEMA) {
        throw new StackException(
            "The stack is from an earlier release. Start it once with `up`, or stop it and copy %s as it is."
                .formatted(root));
      }
      var contents =
          new BackupFile.Contents(
              BackupFile.FORMAT,
              Instant.now(),
              database.schemaVersion(),
              warehousePaths(root.resolve("warehouse"), database.indexedTables()),
              database.sequences());
      BackupFile.write(
          target,
          entries -> {
            entries.add(
                BackupFile.CONTENTS, out -> out.write(Json.mapper().writeValueAsBytes(contents)));
            entries.add(Secrets.FILE, out -> Files.copy(root.resolve(Secrets.FILE), out));
            database.writeTo(entries);
            files.writeTo(entries);
          });
    }
  }

  /** A directory that was moved and left a link behind has more than one. */
  private static List<String> warehousePaths(Path warehouse, List<DatabaseDump.Table> tables)
      throws IOException {
    Set<String> paths = new TreeSet<>(Set.of(warehouse.toString()));
    for (DatabaseDump.Table table : tables) {
      Path above = Path.of(table.location().replaceFirst("^file:", ""));
      while (above != null && !(Files.exists(above) && Files.isSameFile(above, warehouse))) {
        above = above.getParent();
      }
      if (above == null || !table.inCatalog()) {
        throw new StackException(
            "The table %s at %s is %s, so a backup would lack it. See \"A deployment\" in docs/backup.md."
                .formatted(
                    table.name(),
                    table.location(),
                    above == null ? "outside " + warehouse : "not in the stack's own catalog"));
      }
      paths.add(above.toString());
    }
    return List.copyOf(paths);
  }
}
