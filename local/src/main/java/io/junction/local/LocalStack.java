package io.junction.local;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * PostgreSQL, Temporal, Spark and any number of workers, as child processes on loopback.
 *
 * <pre>{@code
 * try (LocalStack stack = LocalStack.in(directory)) {
 *   LocalWorker worker = stack.addWorker();
 *   stack.start();
 * }
 * }</pre>
 */
public final class LocalStack implements AutoCloseable {
  private final DataDirectory directory;
  private final Ports ports;
  private final Secrets secrets;
  private final PostgresServer postgresServer;
  private final SparkServer sparkServer;
  private final Child postgres;
  private final Child temporal;
  private final Child spark;
  private final List<Child> children = new CopyOnWriteArrayList<>();
  private final List<LocalWorker> workers = new CopyOnWriteArrayList<>();

  /** Starts nothing yet. The stack takes the directory over, and releases it when it closes. */
  LocalStack(DataDirectory directory, Ports ports, Consumer<String> notices) {
    this.directory = directory;
    this.ports = ports;
    secrets = Secrets.of(directory);
    postgresServer = new PostgresServer(directory, ports.postgres(), secrets.postgresPassword());
    sparkServer = new SparkServer(directory, ports.spark(), secrets.sparkToken());
    postgres = add("postgres", postgresServer);
    temporal = add("temporal", new TemporalServer(directory, ports, notices));
    spark = add("spark", sparkServer);
  }

  /** A stack on free ports, without workers and not started. */
  public static LocalStack in(Path directory) {
    return new LocalStack(DataDirectory.open(directory), Ports.free(), System.err::println);
  }

  /** Adds a worker, not started. The first is named {@code worker}, then {@code worker-2}. */
  public synchronized LocalWorker addWorker() {
    boolean first = workers.isEmpty();
    String name = first ? "worker" : "worker-" + (workers.size() + 1);
    LocalWorker worker =
        first
            ? new LocalWorker(this, name, ports.api(), ports.face(), ports.sql())
            : new LocalWorker(
                this, name, Loopback.freePort(), Loopback.freePort(), Loopback.freePort());
    workers.add(worker);
    return worker;
  }

  /** Adds another server, not started, which is then logged and stopped like the rest. */
  public Child add(String name, ServerProgram server) {
    Child child = new Child(name, server, directory.logs().resolve(name + ".log"));
    children.add(child);
    return child;
  }

  /** Starts or resumes every child that is not running, and waits until all are ready. */
  public void start() {
    start(children);
  }

  /** The same, for some children. A worker is ready only when the three servers are. */
  public void start(List<Child> some) {
    try {
      Files.createDirectories(warehouse());
    } catch (IOException e) {
      throw new StackException("Cannot create " + warehouse() + ": " + e, e);
    }
    Waits.inParallel(some, Child::start);
  }

  public Child postgres() {
    return postgres;
  }

  public Child temporal() {
    return temporal;
  }

  public Child spark() {
    return spark;
  }

  /** Settings for Spark's later starts, each as {@code spark.NAME=value}, over the usual ones. */
  public void configureSpark(String... settings) {
    sparkServer.configure(List.of(settings));
  }

  public List<LocalWorker> workers() {
    return List.copyOf(workers);
  }

  public List<Child> children() {
    return List.copyOf(children);
  }

  public Path directory() {
    return directory.root();
  }

  /** Where the tables' files are. */
  public Path warehouse() {
    return directory.root().resolve("warehouse");
  }

  public String postgresUrl() {
    return postgresServer.url();
  }

  /** The JDBC URL, with user and password. */
  public String jdbcUrl() {
    return postgresServer.jdbcUrl();
  }

  public String temporalAddress() {
    return Loopback.HOST + ":" + ports.temporal();
  }

  public URI temporalUi() {
    return Loopback.http(ports.temporalUi());
  }

  public String sparkUrl() {
    return sparkServer.url();
  }

  public String adminToken() {
    return secrets.adminToken();
  }

  /** Shuts everything down cleanly: workers first, since they need the rest to drain. */
  @Override
  public synchronized void close() {
    children.forEach(Child::retire);
    List.of(postgres, temporal, spark).forEach(Child::resume);
    try {
      Waits.inParallel(workers, worker -> worker.process().close());
      Waits.inParallel(children, Child::close);
    } finally {
      directory.close();
    }
  }

  /** Closes without waiting for anything to drain. */
  public void discard() {
    children.forEach(Child::retire);
    // PostgreSQL stops quickly, and only a clean stop frees its shared memory.
    children.stream().filter(child -> !child.equals(postgres)).forEach(Child::kill);
    close();
  }
}
