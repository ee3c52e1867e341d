package io.junction.client;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import io.junction.contract.Coded;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Position;
import io.junction.contract.Statement;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns an HTTP response into its value or its error. */
final class Responses {
  private static final ObjectReader READER =
      Json.mapper().reader(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_USING_DEFAULT_VALUE);

  private Responses() {}

  static <T> T read(HttpResponse<byte[]> response, Class<T> type) throws RetryableFailure {
    int status = response.statusCode();
    if (status / 100 == 2) {
      return value(response, type);
    }
    JunctionException problem = problem(response);
    Optional<Duration> retryAfter = retryAfter(response);
    boolean unavailable = problem.code() == ErrorCode.UNAVAILABLE && status >= 500;
    if (unavailable || (status == 429 && retryAfter.isPresent())) {
      throw new RetryableFailure(problem, retryAfter.orElse(Duration.ZERO));
    }
    throw problem;
  }

  private static <T> T value(HttpResponse<byte[]> response, Class<T> type) throws RetryableFailure {
    if (type == byte[].class) {
      return type.cast(response.body());
    }
    try {
      T value = READER.readValue(response.body(), type);
      if (value == null
          || (value instanceof Statement s && (s.id() == null || s.state() == null))) {
        throw new RetryableFailure(notFromJunction(response, null), Duration.ZERO);
      }
      return value;
    } catch (IOException e) {
      throw new RetryableFailure(notFromJunction(response, e), Duration.ZERO);
    }
  }

  private static JunctionException problem(HttpResponse<byte[]> response) {
    JsonNode body;
    try {
      body = Json.mapper().readTree(response.body());
    } catch (IOException e) {
      return notFromJunction(response, e);
    }
    if (!body.path("code").isTextual() || !body.path("detail").isTextual()) {
      return notFromJunction(response, null);
    }
    String code = body.path("code").asText();
    String detail = body.path("detail").asText();
    // A newer server may have codes that this client lacks. The status still tells a refusal.
    ErrorCode nearest =
        response.statusCode() < 500 ? ErrorCode.INVALID_REQUEST : ErrorCode.UNAVAILABLE;
    Position position = Position.of(number(body, "line"), number(body, "column"));
    Integer statement = number(body, "statement");
    return Coded.parse(ErrorCode.class, code)
        .map(known -> new JunctionException(known, detail, null, position, statement))
        .orElseGet(() -> new JunctionException(nearest, detail + " (" + code + ")"));
  }

  private static @Nullable Integer number(JsonNode body, String field) {
    return body.path(field).isInt() ? body.path(field).intValue() : null;
  }

  private static JunctionException notFromJunction(
      HttpResponse<byte[]> response, @Nullable Throwable cause) {
    String detail =
        "The HTTP %s answer from %s is not Junction's. Check the URL, and any proxy in between."
            .formatted(response.statusCode(), response.uri());
    return new JunctionException(ErrorCode.UNAVAILABLE, detail, cause);
  }

  /** Junction gives seconds. A proxy may give a date, which counts as one second. */
  private static Optional<Duration> retryAfter(HttpResponse<byte[]> response) {
    return response
        .headers()
        .firstValue("Retry-After")
        .map(value -> Duration.ofSeconds(value.matches("\\d{1,9}") ? Long.parseLong(value) : 1));
  }
}
