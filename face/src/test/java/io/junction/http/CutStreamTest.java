package io.junction.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.javalin.Javalin;
import io.javalin.http.Context;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A client that expects its connection to close, as many proxies do, can still tell a cut. */
class CutStreamTest {
  private static final String LAST_CHUNK = "\r\n0\r\n\r\n";

  private final Javalin server =
      HttpServers.start(
          "test",
          "127.0.0.1",
          0,
          Duration.ofMinutes(5),
          routes -> routes.get("/{kind}", http -> http.future(() -> stream(http))));

  @AfterEach
  void stop() {
    server.stop();
  }

  @Test
  void byTheLastChunk() throws IOException {
    assertThat(answer("GET /whole HTTP/1.1"))
        .contains("Transfer-Encoding: chunked", "start", "end")
        .endsWith(LAST_CHUNK);
    assertThat(answer("GET /cut HTTP/1.1"))
        .contains("Transfer-Encoding: chunked", "start")
        .doesNotEndWith(LAST_CHUNK);
  }

  @Test
  void byTheLengthIfItHasNoChunks() throws IOException {
    assertThat(answer("GET /whole HTTP/1.0"))
        .contains("Content-Length: 8")
        .endsWith("\r\nstartend");
    assertThat(answer("GET /cut HTTP/1.0")).contains("Content-Length: 8").endsWith("\r\nstart");
  }

  private static CompletableFuture<Boolean> stream(Context http) {
    RequestIo io = RequestIo.of(http);
    if (!io.canChunk()) {
      io.setStreamLength("startend".length());
    }
    return send(io, "start")
        .thenCompose(
            sent ->
                http.path().equals("/cut")
                    ? CompletableFuture.failedFuture(new IOException("The rows ran out"))
                    : send(io, "end"))
        .exceptionally(io::abort);
  }

  private static CompletableFuture<Boolean> send(RequestIo io, String text) {
    SpillBuffer part = io.newBuffer();
    Uncheck.run(() -> part.write(text.getBytes(US_ASCII)));
    return io.send(part);
  }

  private String answer(String line) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      socket.setSoTimeout(30_000);
      socket
          .getOutputStream()
          .write((line + "\r\nHost: test\r\nConnection: close\r\n\r\n").getBytes(US_ASCII));
      return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    }
  }
}
