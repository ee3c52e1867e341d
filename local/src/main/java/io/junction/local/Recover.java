package io.junction.local;

import static java.util.Objects.requireNonNull;

import io.junction.contract.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.file.PathUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code junction recover}. */
@Command(
    name = "recover",
    description = {
      "Makes a data directory from a backup, at any path. Start it afterwards with `up`.",
      "It never overwrites a file, and never uses the directory that was backed up."
    })
final class Recover extends StackCommand {
  @Parameters(paramLabel = "FILE", description = "What `junction backup` wrote.")
  private Path file;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      defaultValue = ".junction",
      description = "The data directory to make: new or empty. Default: ${DEFAULT-VALUE}.")
  private Path dir;

  @Override
  public Integer call() {
    if (!Files.isRegularFile(file)) {
      throw new StackException("There is no file " + file + ". Name one that `backup` wrote.");
    }
    try {
      Path target = target();
      // Built aside, so that the directory is complete or absent.
      Path parent = requireNonNull(target.getParent());
      Path draft = Files.createTempDirectory(parent, "." + target.getFileName() + ".recovering");
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(draft.toFile())));
      BackupFile.Contents contents = BackupFile.unpack(file, draft);
      build(draft, target, contents);
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      BackupFile.sync(parent);
      System.out.printf(
          "Recovered the stack as of %s. Start it:%n  ./junction up --dir '%s'%n",
          contents.takenAt().truncatedTo(ChronoUnit.SECONDS),
          target.toString().replace("'", "'\\''"));
      return 0;
    } catch (IOException | SQLException e) {
      throw new StackException("The recovery failed, and %s is unchanged: %s".formatted(dir, e), e);
    }
  }

  /** By its real path, which is the one that {@code up} gives to new tables. */
  private Path target() throws IOException {
    Path given = dir.toAbsolutePath().normalize();
    boolean exists = Files.exists(given, LinkOption.NOFOLLOW_LINKS);
    if (exists && !(Files.isDirectory(given) && PathUtils.isEmptyDirectory(given))) {
      throw new StackException(
          dir
              + " is not an empty directory, and nothing in it is overwritten. Move it away, or choose another --dir.");
    }
    Path target =
        exists
            ? given.toRealPath()
            : Files.createDirectories(requireNonNull(given.getParent()))
                .toRealPath()
                .resolve(given.getFileName());
    if (!Json.write(target.toString()).equals("\"" + target + "\"")) {
      throw new StackException(
          "The path of the data directory has a quote, a backslash or a control character. Choose another --dir.");
    }
    return target;
  }

  private static void build(Path draft, Path target, BackupFile.Contents contents)
      throws IOException, SQLException {
    Files.setPosixFilePermissions(
        draft.resolve(Secrets.FILE), PosixFilePermissions.fromString("rw-------"));
    Path copy = Files.createDirectories(draft.resolve("warehouse"));
    String warehouse = target.resolve("warehouse").toString();
    Path dump = draft.resolve(DatabaseDump.DIRECTORY);
    try (OwnPostgres postgres = new OwnPostgres(draft, Secrets.in(draft).postgresPassword())) {
      step(postgres, Stream.of("schema", contents.schemaVersion()));
      DatabaseDump.load(postgres.jdbcUrl(), dump, contents.sequences());
      if (!contents.warehouses().equals(List.of(warehouse))) {
        step(
            postgres,
            Stream.concat(
                Stream.of("relocate", copy.toString(), warehouse), contents.warehouses().stream()));
      }
    }
    DataDirectory.deleteTree(dump);
    Files.delete(draft.resolve(BackupFile.CONTENTS));
    // PostgreSQL has synced its own.
    try (Stream<Path> tree = Files.walk(draft)) {
      for (Path path : tree.filter(path -> !path.startsWith(draft.resolve("postgres"))).toList()) {
        BackupFile.sync(path);
      }
    }
  }

  private static void step(OwnPostgres postgres, Stream<String> arguments) throws IOException {
    ProcessBuilder command =
        Programs.java(
            Programs.SHORT_LIVED_FLAGS,
            Build.classPath("worker"),
            "io.junction.worker.RecoverMain");
    command.command().addAll(arguments.toList());
    command.environment().put("JUNCTION_POSTGRES_URL", postgres.url());
    Programs.Result result = Programs.run(command);
    if (!result.succeeded()) {
      throw new IOException(result.output());
    }
  }
}
