package io.junction.http;

import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Consumer;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the face's and the API's HTTP servers alike. */
public final class HttpServers {
  private static final Logger LOG = LoggerFactory.getLogger(HttpServers.class);

  private HttpServers() {}

  /** A started server. It closes connections that stay idle, as Spark never closes its own. */
  public static Javalin start(
      String name, String host, int port, Duration idleTimeout, Consumer<RoutesConfig> routes) {
    return Javalin.create(
            config -> {
              config.startup.showJavalinBanner = false;
              config.startup.showOldJavalinVersionWarning = false;
              config.http.compressionStrategy = CompressionStrategy.NONE;
              config.http.prefer405over404 = true;
              QueuedThreadPool threads = new QueuedThreadPool(400, 8);
              threads.setName(name);
              config.jetty.threadPool = threads;
              // Paths name tables and never files, so any escaped character is only part of a name.
              config.jetty.modifyHttpConfiguration(
                  http ->
                      http.setUriCompliance(
                          UriCompliance.LEGACY.with(
                              "names", UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS)));
              config.jetty.modifyServletContextHandler(
                  context -> context.getServletHandler().setDecodeAmbiguousURIs(true));
              config.jetty.addConnector(
                  (server, http) -> {
                    ServerConnector connector =
                        new ServerConnector(server, new HttpConnectionFactory(http));
                    connector.setHost(host);
                    connector.setPort(port);
                    connector.setIdleTimeout(idleTimeout.toMillis());
                    connector.setAcceptQueueSize(1_024);
                    connector.addBean(new IdleConnections(IdleConnections.MAX));
                    return connector;
                  });
              config.routes.before(RequestIo::begin);
              routes.accept(config.routes);
              config.routes.after(RequestIo::finish);
            })
        .start();
  }

  /** Logs an unexpected failure under an error id, and names only that id to the caller. */
  public static JunctionException internal(Context context, Throwable failure) {
    String id = UUID.randomUUID().toString().substring(0, 8);
    LOG.error("Error {} in {} {}", id, context.method(), Text.oneLine(context.path()), failure);
    return new JunctionException(
        ErrorCode.INTERNAL, "Junction failed. Report error id " + id + " to an operator.", failure);
  }
}
