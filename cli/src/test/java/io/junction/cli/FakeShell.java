package io.junction.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.client.FakeServer;
import io.junction.contract.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.io.output.BrokenOutputStream;
import org.apache.commons.io.output.BrokenWriter;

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
  final ByteArrayOutputStream outBytes = new ByteArrayOutputStream();
  boolean terminal;
  boolean outIsTerminal;
  boolean diskFull;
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
    Writer output =
        diskFull ? new BrokenWriter(() -> new IOException("No space left on device")) : out;
    Shell shell =
        new Shell(
            environment,
            directory,
            input,
            output,
            diskFull
                ? new BrokenOutputStream(new IOException("No space left on device"))
                : outBytes,
            new PrintWriter(err),
            false,
            outIsTerminal,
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
