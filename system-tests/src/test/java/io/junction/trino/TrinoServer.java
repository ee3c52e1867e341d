package io.junction.trino;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.Json;
import io.junction.local.Loopback;
import io.junction.local.Programs;
import io.junction.local.ServerProgram;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One node of conda-forge's Trino on loopback, with only its Iceberg connector. */
final class TrinoServer implements ServerProgram {
  private final int port = Loopback.freePort();
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Path home = home();
  private final Path directory;

  TrinoServer(Path directory) {
    this.directory = directory;
  }

  /** A catalog as docs/tools.md sets one up. It must be added before the start. */
  void addCatalog(String name, URI face, String warehouse, String token) throws IOException {
    Files.writeString(
        Files.createDirectories(directory.resolve("etc/catalog")).resolve(name + ".properties"),
        """
        connector.name=iceberg
        iceberg.catalog.type=rest
        iceberg.rest-catalog.uri=%s
        iceberg.rest-catalog.warehouse=%s
        iceberg.rest-catalog.security=OAUTH2
        iceberg.rest-catalog.oauth2.token=%s
        """
            .formatted(face, warehouse, token));
  }

  /** Runs a statement to its end, and gives its rows as in {@code 1|ana}. A failure is thrown. */
  List<String> run(String catalog, String sql) {
    List<String> rows = new ArrayList<>();
    HttpRequest.Builder request =
        HttpRequest.newBuilder(Loopback.http(port).resolve("/v1/statement"))
            .header("X-Trino-Catalog", catalog)
            .header("X-Trino-Schema", "default")
            .POST(HttpRequest.BodyPublishers.ofString(sql));
    while (true) {
      JsonNode page = send(request);
      if (page.has("error")) {
        StringBuilder why = new StringBuilder(sql);
        for (JsonNode at = page.at("/error/failureInfo"); at.has("type"); at = at.path("cause")) {
          why.append("\n  ").append(at.path("message").asText());
        }
        throw new IllegalStateException(why.toString());
      }
      page.path("data")
          .forEach(row -> rows.add(row.valueStream().map(JsonNode::asText).collect(joining("|"))));
      if (!page.has("nextUri")) {
        return rows;
      }
      request = HttpRequest.newBuilder(URI.create(page.get("nextUri").asText()));
    }
  }

  @Override
  public ProcessBuilder command() throws IOException {
    Path iceberg = Files.createDirectories(directory.resolve("plugin")).resolve("iceberg");
    Files.deleteIfExists(iceberg);
    Files.createSymbolicLink(iceberg, home.resolve("plugin/iceberg"));
    Files.writeString(
        directory.resolve("etc/config.properties"),
        """
        coordinator=true
        node.environment=test
        node.bind-ip=%1$s
        node.internal-address=%1$s
        http-server.http.port=%2$s
        http-server.log.enabled=false
        discovery.uri=http://%1$s:%2$s
        web-ui.enabled=false
        """
            .formatted(Loopback.HOST, port));
    ProcessBuilder command =
        Programs.java(
            List.of(
                "-Xmx1g",
                "-XX:+UseG1GC",
                "-Djdk.attach.allowAttachSelf=true",
                "-Dconfig=etc/config.properties"),
            home + "/lib/*",
            "io.trino.server.TrinoServer");
    command.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    return command.directory(directory.toFile());
  }

  @Override
  public boolean ready() {
    return Loopback.get(port, "/v1/info")
        .filter(info -> info.contains("\"starting\":false"))
        .isPresent();
  }

  private JsonNode send(HttpRequest.Builder request) {
    try {
      HttpResponse<String> answer =
          http.send(
              request.header("X-Trino-User", "test").timeout(Duration.ofMinutes(1)).build(),
              HttpResponse.BodyHandlers.ofString());
      if (answer.statusCode() != 200) {
        throw new IllegalStateException(answer + ": " + answer.body());
      }
      return Json.read(answer.body(), JsonNode.class);
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Path home() {
    Path prefix = Programs.cache().resolve("ci-trino");
    Path home = prefix.resolve("opt/trino-server");
    if (!Files.isDirectory(home)) {
      throw new IllegalStateException(
          "Trino is not installed. Run: micromamba create --prefix %s --channel conda-forge trino-server=434"
              .formatted(prefix));
    }
    return home;
  }
}
