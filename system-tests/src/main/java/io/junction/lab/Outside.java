package io.junction.lab;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.Json;
import io.junction.local.Build;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.commons.lang3.function.Failable;
import org.jspecify.annotations.Nullable;

/** Uses Junction as an outside program does, for tests of the wire format and the command line. */
public final class Outside {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** An HTTP answer. */
  public record Answer(int status, HttpHeaders headers, String body) {
    public JsonNode json() {
      return Json.read(body, JsonNode.class);
    }
  }

  /** How a command ended. */
  public record Exit(int status, String out, String err) {}

  private final URI base;
  private final @Nullable String token;

  /** With a null token, requests carry none. */
  public Outside(URI base, @Nullable String token) {
    this.base = base;
    this.token = token;
  }

  public Answer get(String path, String... headers) {
    return send("GET", path, "", headers);
  }

  public Answer post(String path, String body, String... headers) {
    return send("POST", path, body, headers);
  }

  /** Sends once. Headers are names and values in turn, and replace the usual ones. */
  public Answer send(String method, String path, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + path))
            .timeout(Duration.ofSeconds(90))
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    for (int i = 0; i < headers.length; i += 2) {
      request.setHeader(headers[i], headers[i + 1]);
    }
    HttpResponse<String> response =
        Failable.call(() -> HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString()));
    return new Answer(response.statusCode(), response.headers(), response.body());
  }

  /** {@code ./junction} with these arguments, pointed at this server, not started. */
  public ProcessBuilder command(String... arguments) {
    ProcessBuilder command = new ProcessBuilder(Build.root().resolve("junction").toString());
    command.command().addAll(List.of(arguments));
    command.environment().put("JUNCTION_URL", base.toString());
    command.environment().put("JUNCTION_TOKEN", requireNonNullElse(token, ""));
    return command;
  }

  /** Runs {@code ./junction} to its end, with empty standard input. */
  public Exit cli(String... arguments) {
    return Failable.call(() -> runToEnd(command(arguments)));
  }

  private static Exit runToEnd(ProcessBuilder command) throws IOException, InterruptedException {
    Path out = Files.createTempFile("junction-", ".out");
    Path err = Files.createTempFile("junction-", ".err");
    Process process = command.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      process.getOutputStream().close();
      return new Exit(process.waitFor(), Files.readString(out), Files.readString(err));
    } finally {
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }
}
