package io.junction.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.junction.local.Loopback;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.openqa.selenium.Keys;

/** A browser on the console, behind a proxy that serves the API under a path prefix. */
public final class ProxiedConsole implements AutoCloseable {
  private static final String PREFIX = "/tools/junction";
  private static final List<String> REQUEST_HEADERS =
      List.of("Authorization", "Content-Type", "Idempotency-Key");
  private static final List<String> RESPONSE_HEADERS =
      List.of("Content-Type", "Content-Security-Policy", "X-Content-Type-Options");

  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<String> astray = new CopyOnWriteArrayList<>();
  private final Browser browser = new Browser();
  private final URI api;
  private final HttpServer proxy;
  private final String home;

  public ProxiedConsole(URI api) throws IOException {
    this.api = api;
    proxy = HttpServer.create(Loopback.address(0), 0);
    home = Loopback.http(proxy.getAddress().getPort()) + PREFIX + "/";
    proxy.createContext("/", this::relay);
    proxy.setExecutor(threads);
    proxy.start();
  }

  /** Opens a link with a token that is refused, and then pastes a good one. */
  public void signIn(String refused, String token, String viewer) {
    browser.open(home + "#token=" + refused);
    browser.awaitText(".sign-in", "unauthenticated");
    browser.paste(token);
    browser.press(Keys.ENTER);
    browser.awaitText("#viewer", viewer);
    assertThat(browser.address()).isEqualTo(home);
  }

  /** Finds a table in the catalog, writes to it, and follows the links to History and back. */
  public void write(String table, String sql) {
    browser.awaitText("[role=tree]", table);
    browser.type("sql", sql);
    browser.press(ConsoleTest.RUN);
    browser.awaitText(ConsoleTest.STATEMENT, "committed");
    browser.activate("History");
    browser.awaitText("tbody tr", sql);
    browser.activate("Run");
    browser.awaitText(ConsoleTest.STATEMENT, "committed");
  }

  /** A query's result as the CSV file that the browser saves. */
  public String download(String sql) throws IOException {
    browser.type("sql", sql);
    browser.press(ConsoleTest.RUN);
    browser.awaitText(".result", "Download");
    browser.activate("CSV");
    return browser.takeDownload(".csv");
  }

  public void assertNothingWentAstray() {
    assertThat(astray).as("Requests outside the prefix").isEmpty();
    assertThat(browser.address()).startsWith(home);
    assertThat(browser.faults()).isEmpty();
  }

  @Override
  public void close() {
    proxy.stop(0);
    threads.shutdownNow();
    browser.close();
  }

  private void relay(HttpExchange exchange) throws IOException {
    try (exchange) {
      String asked = exchange.getRequestURI().toString();
      if (!asked.startsWith(PREFIX + "/")) {
        astray.add(asked);
        exchange.sendResponseHeaders(404, -1);
        return;
      }
      HttpRequest.Builder request =
          HttpRequest.newBuilder(URI.create(api + asked.substring(PREFIX.length())))
              .method(
                  exchange.getRequestMethod(),
                  BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()));
      for (String name : REQUEST_HEADERS) {
        String value = exchange.getRequestHeaders().getFirst(name);
        if (value != null) {
          request.header(name, value);
        }
      }
      HttpResponse<byte[]> response =
          client.sendAsync(request.build(), BodyHandlers.ofByteArray()).join();
      for (String name : RESPONSE_HEADERS) {
        response
            .headers()
            .firstValue(name)
            .ifPresent(value -> exchange.getResponseHeaders().set(name, value));
      }
      exchange.sendResponseHeaders(response.statusCode(), 0);
      exchange.getResponseBody().write(response.body());
    }
  }
}
