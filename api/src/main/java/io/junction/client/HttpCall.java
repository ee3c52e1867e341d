package io.junction.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.junction.contract.Coded;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request.
 *
 * @param path encoded, with its query
 * @param timeout until the whole answer has arrived
 */
record HttpCall(
    String method, String path, @Nullable Object body, @Nullable String key, Duration timeout) {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

  static HttpCall get(String path) {
    return of("GET", path, null);
  }

  static HttpCall post(String path, @Nullable Object body) {
    return of("POST", path, body);
  }

  static HttpCall of(String method, String path, @Nullable Object body) {
    return new HttpCall(method, path, body, null, DEFAULT_TIMEOUT);
  }

  HttpCall withKey(@Nullable String value) {
    return new HttpCall(method, path, body, value, timeout);
  }

  /** Allows for the time that the server is expected to hold the request. */
  HttpCall plusTimeout(Duration wait) {
    return new HttpCall(method, path, body, key, timeout.plus(wait));
  }

  /** Adds a query parameter, unless its value is null or an empty list. */
  HttpCall with(String name, @Nullable Object value) {
    if (value == null || value.equals(List.of())) {
      return this;
    } else if (value instanceof List<?> items) {
      return with(name, items.stream().map(String::valueOf).collect(joining(",")));
    }
    String text = value instanceof Coded coded ? coded.code() : value.toString();
    String pair = (path.contains("?") ? "&" : "?") + name + "=" + encode(text);
    return new HttpCall(method, path + pair, body, key, timeout);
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
