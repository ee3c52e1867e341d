package io.junction.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.junction.client.JunctionClient;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The server that a command talks to, and the token it presents. */
final class Endpoint {
  private static final String URL = "JUNCTION_URL";
  private static final String TOKEN = "JUNCTION_TOKEN";

  private Endpoint() {}

  /** What the command line needs of the file that {@code up} writes. */
  record LocalStack(@Nullable String api, @Nullable String token, @Nullable String adminToken) {}

  /**
   * A client from the environment, else from the local stack's file.
   *
   * @param dir a data directory that the user named, which wins over the environment
   */
  static JunctionClient connect(Shell shell, @Nullable Path dir, boolean admin) {
    String url = dir == null ? variable(shell, URL) : null;
    String token = dir == null ? variable(shell, TOKEN) : null;
    if (url != null) {
      if (token == null) {
        // The local stack's token must not be sent to another server.
        throw JunctionException.invalid(URL + " is set and " + TOKEN + " is not. Set both.");
      }
      return client(url, token);
    }
    Path data = requireNonNullElse(dir, Path.of(".junction"));
    Path file = shell.directory().resolve(data).resolve("local.json");
    LocalStack local = read(file);
    if (token == null) {
      token = admin ? local.adminToken() : local.token();
    }
    if (local.api() == null || token == null) {
      throw unusable(file, "it lacks the address or the token");
    }
    return client(local.api(), token);
  }

  /** Whether the failure shows that its request never left this machine. */
  static boolean neverConnected(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof ConnectException || (cause != null && neverConnected(cause));
  }

  private static JunctionClient client(String url, String token) {
    try {
      return JunctionClient.create(new URI(url), token);
    } catch (URISyntaxException e) {
      throw JunctionException.invalid(
          "\"" + url + "\" is not the URL of a server, such as http://127.0.0.1:8080.");
    }
  }

  private static @Nullable String variable(Shell shell, String name) {
    String value = shell.environment().get(name);
    return value == null || value.isBlank() ? null : value.strip();
  }

  private static LocalStack read(Path file) {
    try {
      LocalStack local = Json.mapper().readValue(Files.readAllBytes(file), LocalStack.class);
      return requireNonNullElse(local, new LocalStack(null, null, null));
    } catch (NoSuchFileException e) {
      throw JunctionException.invalid(
          "Found no Junction to talk to: there is no %s.\nStart one with ./junction up, or set %s and %s."
              .formatted(file, URL, TOKEN));
    } catch (JsonProcessingException e) {
      // Jackson's message quotes the file, which holds secrets.
      throw unusable(file, "it is not the JSON that ./junction up writes");
    } catch (IOException e) {
      throw unusable(file, e.toString());
    }
  }

  private static JunctionException unusable(Path file, String reason) {
    return JunctionException.invalid(
        "Cannot use " + file + ": " + reason + ". Starting ./junction up writes it afresh.");
  }
}
