package io.junction.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.javalin.http.Context;
import io.junction.contract.Coded;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.contract.Text;
import io.junction.http.RequestIo;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Rights;
import io.junction.service.statement.Wait;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One authenticated request.
 *
 * @param executor where the request goes on after a wait
 */
record ApiRequest(Context http, Caller caller, Map<String, String> parameters, Executor executor) {
  /** JSON can take six bytes for a character of SQL. */
  static final int MAX_JSON_BYTES = 8 << 20;

  /** The caller, who must have a workspace. */
  Caller.Member member() {
    if (caller instanceof Caller.Member member) {
      return member;
    }
    throw new JunctionException(
        ErrorCode.NO_WORKSPACE,
        "The admin token belongs to no workspace. Use it to make a workspace token, and send that.");
  }

  Rights rights() {
    return member().rights();
  }

  void requireAdmin() {
    if (!(caller instanceof Caller.Admin)) {
      throw new JunctionException(ErrorCode.NOT_AUTHORIZED, "This route needs the admin token.");
    }
  }

  <T extends Record> T body(Class<T> type) {
    return Bodies.read(json(), type);
  }

  byte[] json() {
    return RequestIo.of(http).body(MAX_JSON_BYTES, "SQL and parameters may take 1 MiB.");
  }

  @Nullable String idempotencyKey() {
    return http.header("Idempotency-Key");
  }

  /** The name in the path. */
  String name() {
    return http.pathParam("name");
  }

  /** An id in the path. One that is malformed names nothing. */
  UUID id() {
    try {
      return UUID.fromString(http.pathParam("id"));
    } catch (IllegalArgumentException e) {
      throw new JunctionException(
          ErrorCode.NOT_FOUND, "There is nothing with this id. An id is a UUID.", e);
    }
  }

  @Nullable String query(String name) {
    String value = parameters.get(name);
    return value == null || value.isEmpty() ? null : Text.storable(value);
  }

  /** A list's filter. No name or key starts or ends with white space, so pasted spaces go. */
  @Nullable String filter(String name) {
    String value = query(name);
    return value == null || value.isBlank() ? null : value.strip();
  }

  /** For a route on which an empty value, such as that of dry_run, must not count as left out. */
  void requireValues() {
    for (String name : parameters.keySet()) {
      if (query(name) == null) {
        throw JunctionException.invalid("\"" + name + "\" takes one value, which is not empty.");
      }
    }
  }

  /** A parameter's parts between commas. */
  List<String> list(String name) {
    String text = query(name);
    return text == null ? List.of() : Stream.of(text.split(",", -1)).map(String::strip).toList();
  }

  boolean flag(String name) {
    String text = requireNonNullElse(query(name), "false");
    if (!text.equals("true") && !text.equals("false")) {
      throw JunctionException.invalid("\"" + name + "\" is true or false.");
    }
    return text.equals("true");
  }

  <E extends Enum<E> & Coded> @Nullable E choice(String name, Class<E> type) {
    String text = query(name);
    Optional<E> choice = Coded.parse(type, text);
    if (text != null && choice.isEmpty()) {
      List<String> codes = Coded.known(type).map(e -> e.code()).toList();
      throw JunctionException.invalid("\"" + name + "\" is one of " + codes + ".");
    }
    return choice.orElse(null);
  }

  long number(String name, long fallback, long min, long max) {
    return requireNonNullElse(optionalNumber(name, min, max), fallback);
  }

  /** A number in the path or the query. */
  @Nullable Long optionalNumber(String name, long min, long max) {
    String text = http.pathParamMap().getOrDefault(name, query(name));
    return text == null ? null : wholeNumber(name, text, min, max);
  }

  static long wholeNumber(String name, String text, long min, long max) {
    // Any 19 digits fit in 64 bits. Those beyond a long's range come out negative.
    long number = text.matches("[0-9]{1,19}") ? Long.parseUnsignedLong(text) : -1;
    if (number < 0 || number < min || number > max) {
      throw JunctionException.invalid(
          "\"" + name + "\" is a whole number from " + min + " to " + max + ".");
    }
    return number;
  }

  /** How long the caller wants to wait for its statement to end. */
  Wait requestedWait(int defaultSeconds) {
    return Wait.ofSeconds(number("wait_seconds", defaultSeconds, 0, Wait.MAX_SECONDS), executor);
  }

  /** Snapshot ids use all 64 bits. */
  @Nullable Long snapshotId(String name) {
    String text = query(name);
    try {
      return text == null ? null : Long.valueOf(text);
    } catch (NumberFormatException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST, "\"" + name + "\" is a snapshot's id.", e);
    }
  }

  /** A list runs newest first, and a page of it starts below this sequence number. */
  long before() {
    return number("before", Long.MAX_VALUE, 0, Long.MAX_VALUE);
  }

  int limit() {
    return (int) number("limit", 50, 1, 500);
  }

  /** The path of the next page, if a search for one entry more than the limit found that one. */
  <T> @Nullable String nextPage(List<T> found, ToLongFunction<T> seq) {
    return found.size() > limit() ? pageBefore(seq.applyAsLong(found.get(limit() - 1))) : null;
  }

  /** This request's path and filters, continuing below a sequence number. */
  String pageBefore(long seq) {
    StringBuilder path = new StringBuilder(http.path() + "?before=" + seq);
    parameters.forEach(
        (name, value) -> {
          if (!name.equals("before")) {
            path.append("&" + name + "=" + URLEncoder.encode(value, UTF_8));
          }
        });
    return path.toString();
  }

  void respond(Object answer) {
    if (answer instanceof Statement statement && !statement.ended()) {
      http.status(202);
    } else if (answer instanceof Statement query && query.result() != null) {
      RequestIo.of(http).markReadOnly();
    }
    sendJson(http, "application/json", answer);
  }

  static void sendJson(Context http, String type, Object body) {
    http.contentType(type)
        .header("Cache-Control", "no-store")
        .result(Json.write(body).getBytes(UTF_8));
  }
}
