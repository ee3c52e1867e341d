package io.junction.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HashMap;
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
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** Sends calls to one server as one caller, and owns the client's only retry. */
final class Transport {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

  private final HttpClient http;
  private final String base;
  private final Map<String, String> headers;
  private final RetryPolicy retries;

  private Transport(
      HttpClient http, String base, Map<String, String> headers, RetryPolicy retries) {
    this.http = http;
    this.base = base;
    this.headers = headers;
    this.retries = retries;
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
        httpClient(url), base, Map.of("Authorization", "Bearer " + token), RetryPolicy.DEFAULT);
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
    return new Transport(http, base, Map.copyOf(more), retries);
  }

  Transport withRetries(UnaryOperator<RetryPolicy> change) {
    return new Transport(http, base, headers, change.apply(retries));
  }

  <T> T send(HttpCall call, Class<T> type) {
    return send(call, type, BodyHandlers.ofByteArray());
  }

  private <T> T send(HttpCall call, Class<T> type, BodyHandler<byte[]> body) {
    try {
      return exchange(call, type, body);
    } catch (RetryableFailure e) {
      throw e.problem();
    }
  }

  /** Sends the call until it is answered or the policy gives up. It must be safe to repeat. */
  <T> T sendWithRetries(HttpCall call, Class<T> type) {
    long firstFailure = 0;
    for (int retry = 0; ; retry++) {
      try {
        return exchange(call, type, BodyHandlers.ofByteArray());
      } catch (RetryableFailure e) {
        firstFailure = retry == 0 ? System.nanoTime() : firstFailure;
        if (!retries.pause(retry, Duration.ofNanos(System.nanoTime() - firstFailure), e)) {
          throw unavailable(e.problem().detail(), e.problem());
        }
      } catch (JunctionException e) {
        // A token is checked before the key, so this says nothing about the earlier sends.
        if (retry > 0 && e.code() == ErrorCode.UNAUTHENTICATED) {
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
    Function<String, P> fetch = path -> sendWithRetries(HttpCall.get(path).plusTimeout(held), type);
    return Stream.iterate(
            Optional.of(first), Optional::isPresent, page -> page.map(next).map(fetch))
        .map(Optional::orElseThrow);
  }

  /** The body of a successful answer, as it arrives. The timeout ends at the answer's headers. */
  InputStream open(HttpCall call) {
    AtomicReference<InputStream> body = new AtomicReference<>();
    BodySubscriber<byte[]> streamed =
        BodySubscribers.mapping(
            BodySubscribers.ofInputStream(),
            in -> {
              body.set(in);
              return new byte[0];
            });
    send(
        call,
        byte[].class,
        answer -> answer.statusCode() / 100 == 2 ? streamed : BodySubscribers.ofByteArray());
    return requireNonNull(body.get());
  }

  private <T> T exchange(HttpCall call, Class<T> type, BodyHandler<byte[]> body)
      throws RetryableFailure {
    // The request's own timeout ends at the response's headers, so it would miss a stalled body.
    CompletableFuture<HttpResponse<byte[]>> response = http.sendAsync(request(call), body);
    try {
      return Responses.read(response.get(call.timeout().toMillis(), TimeUnit.MILLISECONDS), type);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      String detail =
          cause instanceof ConnectException
              ? "Nothing accepts connections at " + base + "."
              : "The connection to " + base + " failed: " + cause + ".";
      throw new RetryableFailure(unavailable(detail, cause), Duration.ZERO);
    } catch (TimeoutException e) {
      String detail = base + " did not answer within " + call.timeout().toSeconds() + " seconds.";
      throw new RetryableFailure(unavailable(detail, e), Duration.ZERO);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw unavailable("The wait for an answer was interrupted.", e);
    } finally {
      response.cancel(true);
    }
  }

  private HttpRequest request(HttpCall call) {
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
    BodyPublisher content = BodyPublishers.noBody();
    if (call.body() instanceof BodyPublisher file) {
      request.header("Content-Type", "application/octet-stream");
      content = file;
    } else if (call.body() != null) {
      request.header("Content-Type", "application/json");
      // Jackson's byte writer escapes a lone surrogate, where encoding a string would replace it.
      content =
          BodyPublishers.ofByteArray(Uncheck.apply(Json.mapper()::writeValueAsBytes, call.body()));
    }
    return request.method(call.method(), content).build();
  }

  private static JunctionException unavailable(String detail, Throwable cause) {
    return new JunctionException(ErrorCode.UNAVAILABLE, detail, cause);
  }
}
