package io.junction.http;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.eclipse.jetty.io.Connection;

/**
 * Bounds the connections that count against no share: those between requests, and those whose
 * headers have not arrived. The oldest makes way, since refusing the newest would let anyone lock
 * everybody out.
 */
public final class IdleConnections implements Connection.Listener {
  static final int MAX = 2_000;

  private final int max;
  private final Set<Connection> oldestFirst = new LinkedHashSet<>();

  public IdleConnections(int max) {
    this.max = max;
  }

  @Override
  public void onOpened(Connection connection) {
    add(connection).ifPresent(oldest -> oldest.getEndPoint().close());
  }

  @Override
  public synchronized void onClosed(Connection connection) {
    oldestFirst.remove(connection);
  }

  /** Keeps the request's connection open until the request ends. */
  void exempt(RequestIo io) {
    Connection connection = io.connection();
    onClosed(connection);
    io.onCompletion(() -> onOpened(connection));
  }

  /** Returns the connection that has to make way. */
  private synchronized Optional<Connection> add(Connection connection) {
    if (connection.getEndPoint().isOpen()) {
      oldestFirst.add(connection);
    }
    Optional<Connection> oldest =
        oldestFirst.size() > max ? Optional.of(oldestFirst.iterator().next()) : Optional.empty();
    oldest.ifPresent(oldestFirst::remove);
    return oldest;
  }
}
