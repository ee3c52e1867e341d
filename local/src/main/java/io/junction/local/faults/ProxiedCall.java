package io.junction.local.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One request on its way through a proxy. If nothing answers it, its connection is dropped. */
final class ProxiedCall {
  /** These describe one connection or one framing, and each side sets its own. */
  private static final Set<String> NOT_RELAYED =
      Set.of(
          "connection",
          "content-length",
          "expect",
          "host",
          "keep-alive",
          "transfer-encoding",
          "upgrade",
          "http2-settings");

  private final HttpExchange exchange;
  private final HttpClient client;
  private final URI target;
  private final byte[] body;
  private final Request request;
  private @Nullable Fault fault;
  private boolean fired;
  private boolean answered;

  ProxiedCall(HttpExchange exchange, HttpClient client, URI target) throws IOException {
    this.exchange = exchange;
    this.client = client;
    this.target = target;
    body = exchange.getRequestBody().readAllBytes();
    request =
        new Request(
            exchange.getRequestMethod(),
            exchange.getRequestURI().getPath(),
            requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), ""),
            new String(body, UTF_8));
  }

  Request request() {
    return request;
  }

  boolean answered() {
    return answered;
  }

  void inject(Fault chosen) throws IOException, InterruptedException {
    fault = chosen;
    try {
      chosen.action().script().run(this);
    } finally {
      chosen.done(fired);
    }
  }

  void fire() {
    fired = true;
    requireNonNull(fault).fired(request);
  }

  void fireAndAnswer(Reply reply) {
    fire();
    answer(reply);
  }

  void awaitRelease() throws InterruptedException {
    requireNonNull(fault).awaitRelease();
  }

  Reply forward() throws IOException, InterruptedException {
    return send(request.method(), body);
  }

  /** What a GET of the same address answers. */
  Reply getInstead() throws IOException, InterruptedException {
    return send("GET", new byte[0]);
  }

  void answer(Reply reply) {
    relay(reply.headers(), exchange.getResponseHeaders()::add);
    int length = request.method().equals("HEAD") ? 0 : reply.body().length;
    try (exchange) {
      exchange.sendResponseHeaders(reply.status(), length == 0 ? -1 : length);
      if (length > 0) {
        exchange.getResponseBody().write(reply.body());
      }
      answered = true;
    } catch (IOException senderIsGone) {
      answered = false;
    }
  }

  private Reply send(String method, byte[] content) throws IOException, InterruptedException {
    URI asked = exchange.getRequestURI();
    String query = asked.getRawQuery() == null ? "" : "?" + asked.getRawQuery();
    // Joined as text, so that no path can lead anywhere but to the target.
    URI uri = URI.create("http://" + target.getRawAuthority() + asked.getRawPath() + query);
    HttpRequest.Builder copy =
        HttpRequest.newBuilder(uri).method(method, BodyPublishers.ofByteArray(content));
    relay(exchange.getRequestHeaders(), copy::header);
    HttpResponse<byte[]> response = client.send(copy.build(), BodyHandlers.ofByteArray());
    return new Reply(response.statusCode(), response.headers().map(), response.body());
  }

  private static void relay(Map<String, List<String>> headers, BiConsumer<String, String> to) {
    headers.forEach(
        (name, values) -> {
          if (!NOT_RELAYED.contains(name.toLowerCase(Locale.ROOT))) {
            values.forEach(value -> to.accept(name, value));
          }
        });
  }
}
