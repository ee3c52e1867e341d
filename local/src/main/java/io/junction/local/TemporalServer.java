package io.junction.local;

import io.junction.temporal.SearchKeys;
import io.junction.temporal.ServerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.Consumer;

/** Temporal's development server, with its UI and a database file. */
record TemporalServer(DataDirectory directory, Ports ports, Consumer<String> notices)
    implements ServerProgram {
  private static final String DATABASE = "temporal.db";

  @Override
  public ProcessBuilder command() throws IOException {
    ProcessBuilder command =
        new ProcessBuilder(
            TemporalBinary.find(notices).toString(),
            "server",
            "start-dev",
            "--ip=" + Loopback.HOST,
            "--port=" + ports.temporal(),
            "--ui-port=" + ports.temporalUi(),
            "--db-filename=" + DATABASE,
            // A commit is in the write-ahead log before it is acknowledged, so it survives a kill.
            "--sqlite-pragma=journal_mode=WAL",
            "--sqlite-pragma=synchronous=NORMAL",
            "--dynamic-config-value=frontend.enableServerVersionCheck=false");
    List<String> line = command.command();
    ServerSettings.dynamicConfig().forEach(value -> line.add("--dynamic-config-value=" + value));
    SearchKeys.all().forEach(key -> line.add("--search-attribute=" + key.getName() + "=Keyword"));
    if (Files.notExists(initialized())) {
      // The server creates its tables only with the file, and a first start may have been cut
      // short.
      DataDirectory.deleteTree(directory.root().resolve("temporal"));
    }
    // Its heap is small, and by default Go would collect it every few writes.
    command.environment().putIfAbsent("GOGC", "400");
    return command.directory(directory.directory("temporal").toFile());
  }

  /** Asks through the UI, which proves the UI, the server, the namespace and its attributes. */
  @Override
  public boolean ready() {
    if (!Loopback.accepts(ports.temporal())) {
      return false;
    }
    String attributes =
        Loopback.get(ports.temporalUi(), "/api/v1/namespaces/default/search-attributes").orElse("");
    return SearchKeys.all().stream().allMatch(key -> attributes.contains(key.getName()))
        && markInitialized();
  }

  private boolean markInitialized() {
    try {
      Files.writeString(initialized(), "", StandardOpenOption.CREATE, StandardOpenOption.SYNC);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private Path initialized() {
    return directory.root().resolve("temporal/initialized");
  }
}
