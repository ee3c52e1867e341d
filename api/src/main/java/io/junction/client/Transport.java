package io.junction.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** Sends calls to one server as one caller, and owns the client's only retry. */
final class Transport {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

  private final HttpClient http;
  private final String base;
  private final Map<String, String> headers;
  private final Patience patience;

  private Transport(HttpClient http, String base, Map<String, String> headers, Patience patience) {
    this.http = http;
    this.base = base;
    this.headers = headers;
    this.patience = patience;
  }

  static Transport to(URI url, String token) {
    boolean web =
        "http".equalsIgnoreCase(url.getScheme()) || "https".equalsIgnoreCase(url.getScheme());
    if (!web
        || url.getHost() == null
        || url.getPort() > 0xFFFF
        || url.getQuery() != null
        || url.getFragment() != null) {
      throw JunctionException.invalid(
          "\"" + url + "\" is not the URL of a server, such as http://127.0.0.1:8080.");
    }
    if (token.isEmpty() || token.chars().anyMatch(c -> c <= ' ' || c > '~')) {
      throw JunctionException.invalid(
          "The token is empty, or holds a space or another character that no token has.");
    }
    String base = url.toString().replaceFirst("/+$", "");
    return new Transport(
        httpClient(url), base, Map.of("Authorization", "Bearer " + token), Patience.USUAL);
  }

  private static HttpClient httpClient(URI url) {
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_TIMEOUT);
    if ("http".equalsIgnoreCase(url.getScheme())) {
      // The default TLS context is slow to set up, and without redirects it would never be used.
      try {
        builder.sslContext(SSLContext.getInstance("TLS")).sslParameters(new SSLParameters());
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException("Every Java runtime has TLS.", e);
      }
    }
    return builder.build();
  }

  Transport withHeader(String name, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(name, value);
    return new Transport(http, base, Map.copyOf(more), patience);
  }

  Transport withPatience(UnaryOperator<Patience> change) {
    return new Transport(http, base, headers, change.apply(patience));
  }

  <T> T once(Call call, Class<T> type) {
    try {
      return exchange(call, type);
    } catch (TryAgain e) {
      throw e.problem();
    }
  }

  /** Sends the call until it is answered or patience runs out. It must be safe to repeat. */
  <T> T persistently(Call call, Class<T> type) {
    Duration backoff = FIRST_PAUSE;
    Long firstFailure = null;
    while (true) {
      try {
        return exchange(call, type);
      } catch (TryAgain e) {
        firstFailure = requireNonNullElse(firstFailure, System.nanoTime());
        Duration spent = Duration.ofNanos(System.nanoTime() - firstFailure);
        if (!patience.pause(Collections.max(List.of(backoff, e.after())), spent, e.problem())) {
          throw unavailable(e.problem().detail(), e.problem());
        }
        backoff = Collections.min(List.of(backoff.multipliedBy(2), LONGEST_PAUSE));
      } catch (JunctionException e) {
        // A token is checked before the key, so this says nothing about the earlier sends.
        if (firstFailure != null && e.code() == ErrorCode.UNAUTHENTICATED) {
          throw unavailable("The token was refused after an earlier try went unanswered.", e);
        }
        throw e;
      }
    }
  }

  /** This page and those after it, each fetched when the stream reaches it. */
  <P> Stream<P> pages(P first, Class<P> type, Function<P, @Nullable String> next) {
    return pages(first, type, next, Duration.ZERO);
  }

  /** The same, for pages that the server may take this long to make. */
  <P> Stream<P> pages(P first, Class<P> type, Function<P, @Nullable String> next, Duration held) {
    return Stream.iterate(
            Optional.of(first),
            Optional::isPresent,
            page -> page.map(next).map(path -> persistently(Call.get(path).heldFor(held), type)))
        .map(Optional::orElseThrow);
  }

  /** The body of a successful answer, as it arrives. The timeout ends at the answer's headers. */
  InputStream open(Call call) {
    AtomicReference<InputStream> body = new AtomicReference<>();
    try {
      exchange(
          call,
          byte[].class,
          answer ->
              answer.statusCode() / 100 != 2
                  ? HttpResponse.BodySubscribers.ofByteArray()
                  : HttpResponse.BodySubscribers.mapping(
                      HttpResponse.BodySubscribers.ofInputStream(),
                      in -> {
                        body.set(in);
                        return new byte[0];
                      }));
    } catch (TryAgain e) {
      throw e.problem();
    }
    return requireNonNull(body.get());
  }

  private <T> T exchange(Call call, Class<T> type) throws TryAgain {
    return exchange(call, type, HttpResponse.BodyHandlers.ofByteArray());
  }

  private <T> T exchange(Call call, Class<T> type, HttpResponse.BodyHandler<byte[]> body)
      throws TryAgain {
    // The request's own timeout ends at the response's headers, so it would miss a stalled body.
    CompletableFuture<HttpResponse<byte[]>> response = http.sendAsync(request(call), body);
    try {
      return Answers.read(response.get(call.timeout().toMillis(), TimeUnit.MILLISECONDS), type);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      String detail =
          cause instanceof ConnectException
              ? "Nothing accepts connections at " + base + "."
              : "The connection to " + base + " failed: " + cause + ".";
      throw new TryAgain(unavailable(detail, cause), Duration.ZERO);
    } catch (TimeoutException e) {
      String detail = base + " did not answer within " + call.timeout().toSeconds() + " seconds.";
      throw new TryAgain(unavailable(detail, e), Duration.ZERO);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw unavailable("The wait for an answer was interrupted.", e);
    } finally {
      response.cancel(true);
    }
  }

  private HttpRequest request(Call call) {
    // Anything else, appended to the base, could send the token to another host.
    if (!call.path().startsWith("/")) {
      throw new JunctionException(
          ErrorCode.INTERNAL, "The server's link \"" + call.path() + "\" is not a path.");
    }
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + call.path()));
    headers.forEach(request::header);
    if (call.key() != null) {
      request.header("Idempotency-Key", call.key());
    }
    if (call.body() == null) {
      return request.method(call.method(), HttpRequest.BodyPublishers.noBody()).build();
    } else if (call.body() instanceof HttpRequest.BodyPublisher file) {
      return request
          .header("Content-Type", "application/octet-stream")
          .method(call.method(), file)
          .build();
    }
    return request
        .header("Content-Type", "application/json")
        .method(call.method(), HttpRequest.BodyPublishers.ofByteArray(json(call.body())))
        .build();
  }

  /** Jackson's byte writer escapes a lone surrogate, where encoding a string would replace it. */
  private static byte[] json(Object body) {
    try {
      return Json.mapper().writeValueAsBytes(body);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static JunctionException unavailable(String detail, Throwable cause) {
    return new JunctionException(ErrorCode.UNAVAILABLE, detail, cause);
  }
}
