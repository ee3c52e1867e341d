package io.junction.service.upkeep;

import io.javalin.Javalin;
import io.javalin.http.Context;
import io.junction.commit.upstream.RestAccess;
import io.junction.commit.upstream.RestUpstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.http.HttpServers;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** A small REST catalog on loopback, with the one namespace {@code db}. */
final class FakeCatalog implements AutoCloseable {
  /** Each table's metadata as JSON. */
  final Map<String, String> tables = new ConcurrentHashMap<>();

  volatile String overrides = "{}";

  /** The last segment of the path that is answered 403. */
  volatile String forbidden = "";

  private final Javalin server =
      HttpServers.start(
          "fake",
          "127.0.0.1",
          0,
          Duration.ofSeconds(30),
          routes -> routes.get("/v1/*", http -> http.result(answer(http))));

  final UpstreamGateway upstream =
      new UpstreamGateway(
          () ->
              new RestUpstream(
                  new RestAccess(
                      "http://127.0.0.1:" + server.port(), null, null, null, null, false)),
          false);

  @Override
  public void close() {
    upstream.close();
    server.stop();
  }

  private String answer(Context http) {
    String last = http.path().substring(http.path().lastIndexOf('/') + 1);
    if (last.equals(forbidden)) {
      http.status(403);
      return "{\"error\": {\"message\": \"No\", \"type\": \"ForbiddenException\", \"code\": 403}}";
    }
    return switch (last) {
      case "config" -> "{\"defaults\": {}, \"overrides\": " + overrides + "}";
      case "namespaces" -> "{\"namespaces\": [[\"db\"]]}";
      case "tables" ->
          tables.keySet().stream()
              .map(name -> "{\"namespace\": [\"db\"], \"name\": \"" + name + "\"}")
              .collect(Collectors.joining(",", "{\"identifiers\": [", "]}"));
      default -> "{\"metadata\": " + tables.get(last) + "}";
    };
  }
}
