package io.junction.port.wire;

import io.junction.port.Credentials;
import io.junction.port.PortSession;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** The listening SQL port. */
public final class SqlPort implements AutoCloseable {
  private static final String PROTOCOL = "thrift";

  /** Longer than a client takes between the calls for one statement. */
  private static final Duration QUIET = Duration.ofMillis(500);

  private static final Duration CLOSING_TIME = Duration.ofSeconds(3);

  private final Shares shares;
  private final Activity activity = new Activity();
  private final Reception reception;
  private final Server server;
  private final ServerConnector connector;

  private SqlPort(
      PortConfig config, Function<Credentials, PortSession> sessions, MeterRegistry metrics) {
    shares = new Shares(config);
    reception = new Reception(config.times(), sessions, shares, new Refusals(metrics), activity);
    Gauge.builder("junction.sql.connections", shares, Shares::connections)
        .description("Connections to the SQL port that have signed in")
        .register(metrics);
    // These threads only move bytes.
    QueuedThreadPool threads = new QueuedThreadPool(16, 4);
    threads.setName("sql");
    server = new Server(threads);
    connector = new ProbingConnector(server, protocols(config, reception));
    connector.setHost(config.host());
    connector.setPort(config.port());
    connector.setAcceptQueueSize(1_024);
    connector.setAcceptedTcpNoDelay(true);
    // Each step has a limit of its own, and a call may take long.
    connector.setIdleTimeout(0);
    server.addConnector(connector);
  }

  /**
   * Starts to listen.
   *
   * @param sessions gives a connection its session, or throws the reason to refuse it
   * @throws IOException if the address cannot be used
   */
  public static SqlPort start(
      PortConfig config, Function<Credentials, PortSession> sessions, MeterRegistry metrics)
      throws IOException {
    SqlPort port = new SqlPort(config, sessions, metrics);
    port.connector.open();
    LifeCycle.start(port.server);
    return port;
  }

  public int port() {
    return connector.getLocalPort();
  }

  /** Refuses new connections. The open ones go on. */
  public void stopAccepting() {
    // An acceptor that is between two connections would otherwise spin on the closed channel.
    connector.setAccepting(false);
    connector.close();
  }

  /** Gives clients the time to learn how their statements ended, and to fetch the results. */
  public void awaitQuiet(Duration timeout) {
    await(timeout, () -> shares.connections() == 0 || activity.quietFor(QUIET));
  }

  /** Cuts all connections, and gives their sessions a moment to roll back. */
  @Override
  public void close() {
    connector.getConnectedEndPoints().forEach(endPoint -> endPoint.getConnection().close());
    LifeCycle.stop(server);
    await(CLOSING_TIME, () -> shares.connections() == 0);
    reception.close();
  }

  private static ConnectionFactory[] protocols(PortConfig config, Reception reception) {
    ConnectionFactory thrift =
        new AbstractConnectionFactory(PROTOCOL) {
          @Override
          public Connection newConnection(Connector connector, EndPoint endPoint) {
            return configure(
                new PortSocket(connector, endPoint, reception::receive), connector, endPoint);
          }
        };
    if (config.tls() == null) {
      return new ConnectionFactory[] {thrift};
    }
    SslContextFactory.Server tls = new SslContextFactory.Server();
    tls.setSslContext(config.tls());
    tls.setRenegotiationAllowed(false);
    return new ConnectionFactory[] {new SslConnectionFactory(tls, PROTOCOL), thrift};
  }

  private static void await(Duration timeout, BooleanSupplier done) {
    long end = System.nanoTime() + timeout.toNanos();
    try {
      while (!done.getAsBoolean() && end - System.nanoTime() > 0) {
        Thread.sleep(20);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
