package io.junction.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Problem;
import io.junction.contract.Statement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** An HTTP server on loopback that records requests and plays scripted replies. */
public final class FakeServer implements AutoCloseable {
  public record Request(String line, Headers headers, String body) {
    public String header(String name) {
      return headers.getFirst(name);
    }

    public JsonNode json() {
      return Json.read(body, JsonNode.class);
    }
  }

  /** Status 0 drops the connection. */
  public record Reply(int status, String body, String retryAfter) {
    public static final Reply DROP = new Reply(0, "", null);

    public static Reply ok(Object value) {
      int status = value instanceof Statement statement && !statement.ended() ? 202 : 200;
      return new Reply(status, Json.write(value), null);
    }

    public static Reply refusal(ErrorCode code, String detail) {
      return new Reply(
          code.status(), Json.write(Problem.of(new JunctionException(code, detail))), null);
    }

    public Reply retryAfter(int seconds) {
      return new Reply(status, body, Integer.toString(seconds));
    }
  }

  private final HttpServer server;
  private final List<Request> requests = new CopyOnWriteArrayList<>();
  private final Queue<Reply> script = new ConcurrentLinkedQueue<>();
  private volatile Function<Request, Reply> otherwise =
      request -> Reply.refusal(ErrorCode.INTERNAL, "Unscripted: " + request.line());

  public FakeServer() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.start();
  }

  public URI url() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** Queues replies. Anything but a {@link Reply} is sent as JSON. */
  public void answer(Object... replies) {
    Arrays.stream(replies)
        .map(r -> r instanceof Reply reply ? reply : Reply.ok(r))
        .forEach(script::add);
  }

  public void otherwise(Function<Request, Reply> handler) {
    otherwise = handler;
  }

  public List<Request> requests() {
    return requests;
  }

  public List<String> lines() {
    return requests.stream().map(Request::line).toList();
  }

  public Request last() {
    return requests.get(requests.size() - 1);
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Request request =
          new Request(
              exchange.getRequestMethod() + " " + exchange.getRequestURI(),
              exchange.getRequestHeaders(),
              new String(exchange.getRequestBody().readAllBytes(), UTF_8));
      requests.add(request);
      Reply reply = script.isEmpty() ? otherwise.apply(request) : script.remove();
      if (reply.status() == 0) {
        return;
      }
      if (reply.retryAfter() != null) {
        exchange.getResponseHeaders().set("Retry-After", reply.retryAfter());
      }
      byte[] body = reply.body().getBytes(UTF_8);
      exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
