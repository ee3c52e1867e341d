package io.junction.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;

/**
 * Runs {@code junction sql} against a stand-in for the server, so that the JVM loads that command's
 * classes. The {@code junction} script has them archived, and later commands start from the
 * archive.
 */
public final class ClassArchiveWarmUp {
  private static final String ANSWER =
      """
      {"id": "00000000-0000-0000-0000-000000000000", "state": "succeeded", "verb": "INSERT",
       "table": "main.default.t", "outcome": "committed", "snapshot_id": "1", "warnings": [],
       "created_at": "2000-01-01T00:00:00Z", "closed_at": "2000-01-01T00:00:01Z"}
      """;

  private ClassArchiveWarmUp() {}

  public static void main(String[] args) throws IOException {
    System.exit(run());
  }

  static int run() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", ClassArchiveWarmUp::answer);
    server.start();
    try {
      String url = "http://127.0.0.1:" + server.getAddress().getPort();
      PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
      Shell shell =
          new Shell(
              Map.of("JUNCTION_URL", url, "JUNCTION_TOKEN", "none"),
              Path.of(""),
              InputStream.nullInputStream(),
              nowhere,
              OutputStream.nullOutputStream(),
              nowhere,
              false,
              false,
              false,
              Shell.ofProcess().interrupts());
      return Cli.run(shell, "sql", "INSERT INTO t VALUES (1)");
    } finally {
      server.stop(0);
    }
  }

  private static void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = ANSWER.getBytes(UTF_8);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
