package io.junction.local;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code junction up}. */
@Command(
    name = "up",
    description = {
      "Runs PostgreSQL, Temporal, Spark and a worker on loopback until SIGINT or SIGTERM.",
      "JUNCTION_* variables are passed on to the worker."
    })
final class Up extends StackCommand {
  /** These are for clients, or for this command to decide: local.json must stay true. */
  private static final Set<String> NOT_PASSED_ON =
      Set.of(
          "JUNCTION_URL",
          "JUNCTION_TOKEN",
          "JUNCTION_API_PORT",
          "JUNCTION_FACE_PORT",
          "JUNCTION_SQL_PORT",
          "JUNCTION_ADMIN_TOKEN",
          "JUNCTION_POSTGRES_URL",
          "JUNCTION_SPARK_URL",
          "JUNCTION_TEMPORAL_ADDRESS");

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      defaultValue = ".junction",
      description = "Where data, logs and local.json are kept. Default: ${DEFAULT-VALUE}.")
  private Path dir;

  @Option(
      names = "--port",
      paramLabel = "N",
      defaultValue = "8080",
      description = "The API's port. 0 picks free ports for everything. Default: ${DEFAULT-VALUE}.")
  private int port;

  private final AtomicBoolean stopping = new AtomicBoolean();

  @Override
  public Integer call() throws InterruptedException {
    checkUsage(port >= 0 && port <= 65_535, "--port is 0 to 65535, not " + port + ".");
    // The lock comes before the ports, so that a second `up` reports the running stack.
    DataDirectory directory = DataDirectory.open(dir);
    deleteLocalJson(directory);
    WarehouseLinks.deleteLeftovers(directory.root());
    MovedTables.refuse(directory.root());
    Ports ports = port == 0 ? Ports.free() : Ports.usual(port, Up::tell);
    LocalStack stack = new LocalStack(directory, ports, Up::tell);
    LocalWorker worker = stack.addWorker();
    worker.configure(workerSettings(System.getenv()));
    Supervisor supervisor = new Supervisor(Up::tell);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> onSignal(supervisor, stack, directory)));

    try {
      tell("Starting PostgreSQL, Temporal, Spark and a worker. Logs: " + directory.logs());
      stack.start();
      String token = LocalWorkspace.storedOwnerToken(worker.api(), directory);
      supervisor.watch(
          stack.children(), pids -> LocalJson.of(stack, worker, token, pids).saveIn(directory));
      announce(stack, worker, token);
    } catch (RuntimeException e) {
      // After a signal, the shutdown itself caused the failure.
      if (stopping.compareAndSet(false, true)) {
        stack.discard();
        throw e;
      }
    }
    Thread.currentThread().join();
    return 0;
  }

  static Map<String, String> workerSettings(Map<String, String> environment) {
    Map<String, String> settings = new HashMap<>(environment);
    settings.keySet().removeIf(key -> !key.startsWith("JUNCTION_") || NOT_PASSED_ON.contains(key));
    return settings;
  }

  private void onSignal(Supervisor supervisor, LocalStack stack, DataDirectory directory) {
    if (stopping.compareAndSet(false, true)) {
      supervisor.stop();
      tell("Stopping. The data stays in " + directory.root() + ".");
      deleteLocalJson(directory);
      stack.close();
      // A signal is the normal way to end this command, so its status is success.
      Runtime.getRuntime().halt(0);
    }
  }

  /** Scripts wait for the file, so it exists only while the stack does. */
  private static void deleteLocalJson(DataDirectory directory) {
    DataDirectory.deleteTree(directory.root().resolve(LocalJson.FILE));
  }

  private static void announce(LocalStack stack, LocalWorker worker, String token) {
    Path file = stack.directory().resolve(LocalJson.FILE);
    boolean found = stack.directory().equals(Path.of(".junction").toAbsolutePath());
    System.out.printf(
        """
        Junction is ready.
          Console      %s/#token=%s
          API          %s
          Catalog      %s
          SQL port     %s
          Temporal UI  %s
          Tokens       %s
        In another terminal, try:
          ./junction sql %s"SELECT 1"
        Ctrl-C stops the stack.
        """,
        worker.api(),
        token,
        worker.api(),
        worker.face(),
        worker.sqlAddress(),
        stack.temporalUi(),
        file,
        found ? "" : "--dir '" + stack.directory().toString().replace("'", "'\\''") + "' ");
  }

  private static void tell(String notice) {
    System.err.println(notice);
  }
}
