package io.junction.local.faults;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.junction.local.Loopback;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * Relays HTTP to one target. When the target is unreachable, the sender's connection is dropped.
 */
final class FaultProxy {
  static {
    // Headers and body are two writes, and Nagle's algorithm would put 40 ms between them.
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  private final int port = Loopback.freePort();
  private final URI target;
  private final Function<Request, Optional<Fault>> faults;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private @Nullable HttpServer server;

  FaultProxy(URI target, Function<Request, Optional<Fault>> faults) {
    this.target = target;
    this.faults = faults;
  }

  URI address() {
    return Loopback.http(port);
  }

  synchronized void listen() {
    if (server != null) {
      return;
    }
    server =
        Uncheck.get(
            () -> HttpServer.create(Loopback.address(port), 256),
            () -> "The fault proxy cannot listen on port " + port);
    server.createContext("/", this::relay);
    server.setExecutor(threads);
    server.start();
  }

  synchronized void stopListening() {
    if (server != null) {
      server.stop(0);
      server = null;
    }
  }

  void close() {
    stopListening();
    threads.shutdownNow();
  }

  private void relay(HttpExchange exchange) throws IOException {
    ProxiedCall call = new ProxiedCall(exchange, client, target);
    Optional<Fault> fault = faults.apply(call.request());
    try {
      if (fault.isPresent()) {
        call.inject(fault.get());
      } else {
        call.answer(call.forward());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (!call.answered()) {
      // The JDK's server closes the connection of a handler that throws.
      throw new IOException("Dropped on purpose");
    }
  }
}
