package io.junction.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import java.net.URLEncoder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request.
 *
 * @param path encoded, with its query
 * @param timeout until the whole answer has arrived
 */
record Call(
    String method, String path, @Nullable Object body, @Nullable String key, Duration timeout) {
  private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(30);

  static Call get(String path) {
    return of("GET", path, null);
  }

  static Call post(String path, @Nullable Object body) {
    return of("POST", path, body);
  }

  static Call of(String method, String path, @Nullable Object body) {
    return new Call(method, path, body, null, USUAL_TIMEOUT);
  }

  Call withKey(@Nullable String value) {
    return new Call(method, path, body, value, timeout);
  }

  /** Allows for the time that the server is expected to hold the request. */
  Call heldFor(Duration wait) {
    return new Call(method, path, body, key, timeout.plus(wait));
  }

  /** Adds a query parameter, unless its value is null. */
  Call with(String name, @Nullable Object value) {
    if (value == null) {
      return this;
    }
    String pair = (path.contains("?") ? "&" : "?") + name + "=" + encode(value.toString());
    return new Call(method, path + pair, body, key, timeout);
  }

  /** A name as a path segment or a header value. */
  static String name(String what, String name) {
    if (name.isBlank()) {
      throw JunctionException.invalid("The " + what + "'s name is empty.");
    }
    return encode(name);
  }

  private static String encode(String text) {
    // The encoder would write a question mark, and so name something else.
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw JunctionException.invalid(
          "\"" + Text.oneLine(text) + "\" holds half of a surrogate pair, so it is not Unicode.");
    }
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
