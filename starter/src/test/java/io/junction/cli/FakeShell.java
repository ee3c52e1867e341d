package io.junction.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.client.FakeServer;
import io.junction.contract.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Runs commands in this process, against a fake server that a local.json points to. */
final class FakeShell implements AutoCloseable {
  record Result(int exit, String out, String err) {
    JsonNode json() {
      return Json.read(out, JsonNode.class);
    }
  }

  final FakeServer server = new FakeServer();
  final Map<String, String> environment = new HashMap<>();
  final Path directory;
  InputStream input = InputStream.nullInputStream();
  boolean terminal;
  boolean outputClosed;
  private volatile Runnable onInterrupt;

  FakeShell(Path directory) throws IOException {
    this.directory = directory;
    Files.writeString(
        Files.createDirectory(directory.resolve(".junction")).resolve("local.json"),
        "{\"api\": \""
            + server.url()
            + "\", \"token\": \"owner\", \"admin_token\": \"admin\", \"pids\": {}}");
  }

  Result run(String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    PrintWriter output = new PrintWriter(out);
    if (outputClosed) {
      output.close();
    }
    Shell shell =
        new Shell(
            environment,
            directory,
            input,
            output,
            new PrintWriter(err),
            false,
            terminal,
            handler -> {
              onInterrupt = handler;
              return () -> onInterrupt = null;
            });
    return new Result(Cli.run(shell, args), out.toString(), err.toString());
  }

  void pressCtrlC() {
    onInterrupt.run();
  }

  @Override
  public void close() {
    server.close();
  }
}
