package io.junction.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A durable PostgreSQL with one user and one database, both named {@code junction}. */
final class PostgresServer implements ServerProgram {
  static final String USER = "junction";

  private static final int PORT_LINE = 3;
  private static final List<String> SETTINGS =
      List.of(
          "listen_addresses=" + Loopback.HOST,
          "unix_socket_directories=",
          "fsync=on",
          "synchronous_commit=on",
          "max_connections=200",
          "timezone=UTC",
          "log_timezone=UTC",
          // An error's detail quotes the row, and a log cannot be erased.
          "log_error_verbosity=terse",
          // Segments in /dev/shm would be left behind by every kill.
          "dynamic_shared_memory_type=mmap");

  private final DataDirectory directory;
  private final int port;
  private final String password;

  PostgresServer(DataDirectory directory, int port, String password) {
    this.directory = directory;
    this.port = port;
    this.password = password;
  }

  String url() {
    return "postgresql://%s:%s@%s:%d/junction".formatted(USER, password, Loopback.HOST, port);
  }

  String jdbcUrl() {
    return jdbcUrl(port, password);
  }

  /** That of the server which another process runs in a data directory. */
  static String jdbcUrlOfRunning(Path root, String password) throws IOException {
    Path pidFile = root.resolve("postgres/data/postmaster.pid");
    List<String> lines = Files.exists(pidFile) ? Files.readAllLines(pidFile) : List.of();
    if (lines.size() <= PORT_LINE) {
      throw new StackException("The stack in " + root + " is starting or stopping. Try again.");
    }
    return jdbcUrl(Integer.parseInt(lines.get(PORT_LINE)), password);
  }

  private static String jdbcUrl(int port, String password) {
    return "jdbc:postgresql://%s:%d/junction?user=%s&password=%s"
        .formatted(Loopback.HOST, port, USER, password);
  }

  @Override
  public ProcessBuilder command() throws IOException {
    Path home = directory.directory("postgres");
    Path data = home.resolve("data");
    Path binaries = PostgresBinaries.directory();
    if (Files.notExists(data)) {
      initialize(binaries, home, data);
    }
    forgetDeadPostmaster(data.resolve("postmaster.pid"));
    List<String> arguments = new ArrayList<>(List.of("-D", data.toString(), "-p", "" + port));
    SETTINGS.forEach(setting -> arguments.addAll(List.of("-c", setting)));
    return program(binaries.resolve("postgres"), home, arguments);
  }

  @Override
  public boolean ready() {
    try (Connection connection = DriverManager.getConnection(jdbcUrl() + "&loginTimeout=3")) {
      return connection.isValid(3);
    } catch (SQLException e) {
      return false;
    }
  }

  /** SIGTERM would wait for every client to leave. */
  @Override
  public String stopSignal() {
    return "INT";
  }

  /** Builds the cluster aside and moves it in, so that an interrupted first start does no harm. */
  private void initialize(Path binaries, Path home, Path data) throws IOException {
    Path draft = home.resolve("draft");
    DataDirectory.deleteTree(draft);
    Path passwordFile = Files.writeString(Files.createTempFile(home, "password", null), password);
    Path sql = Files.writeString(home.resolve("create.sql"), "CREATE DATABASE junction\n");
    try {
      List<String> options =
          List.of(
              "--pgdata=" + draft,
              "--username=" + USER,
              "--pwfile=" + passwordFile,
              "--auth=scram-sha-256",
              "--encoding=UTF8",
              "--locale=C");
      run(program(binaries.resolve("initdb"), home, options));
      List<String> singleUser =
          List.of("--single", "-D", draft.toString(), "-c", "exit_on_error=on", "postgres");
      run(program(binaries.resolve("postgres"), home, singleUser).redirectInput(sql.toFile()));
      Files.move(draft, data, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.delete(passwordFile);
      Files.delete(sql);
    }
  }

  /** After a kill or a reboot, PostgreSQL would take any process with the old id for itself. */
  private static void forgetDeadPostmaster(Path pidFile) throws IOException {
    if (Files.notExists(pidFile)) {
      return;
    }
    boolean running =
        Files.readAllLines(pidFile).stream()
            .limit(1)
            .filter(line -> line.matches("[0-9]+"))
            .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
            .anyMatch(process -> process.info().command().orElse("").endsWith("/postgres"));
    if (!running) {
      Files.delete(pidFile);
    }
  }

  private static ProcessBuilder program(Path program, Path home, List<String> arguments)
      throws IOException {
    List<String> line = new ArrayList<>(NonRootUser.prefix(home));
    line.add(program.toString());
    line.addAll(arguments);
    ProcessBuilder command = new ProcessBuilder(line).directory(home.toFile());
    command.environment().keySet().removeIf(name -> name.startsWith("PG"));
    command.environment().put("LC_ALL", "C");
    return command;
  }

  private static void run(ProcessBuilder command) {
    Programs.Result result = Programs.run(command);
    if (!result.succeeded()) {
      throw new StackException("PostgreSQL could not create its database:\n" + result.output());
    }
  }
}
