package io.junction.port.wire;

import static jdk.net.ExtendedSocketOptions.TCP_KEEPCOUNT;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPINTERVAL;

import java.io.IOException;
import java.net.Socket;
import java.util.Set;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has TCP probe silent connections. A client whose machine vanishes thus loses its transaction
 * after a minute, and a firewall keeps the connection of a long call.
 */
final class ProbingConnector extends ServerConnector {
  private static final Logger LOG = LoggerFactory.getLogger(ProbingConnector.class);

  ProbingConnector(Server server, ConnectionFactory... protocols) {
    super(server, 1, 1, protocols);
  }

  @Override
  protected void configure(Socket socket) {
    super.configure(socket);
    try {
      socket.setKeepAlive(true);
      if (socket
          .supportedOptions()
          .containsAll(Set.of(TCP_KEEPIDLE, TCP_KEEPINTERVAL, TCP_KEEPCOUNT))) {
        socket.setOption(TCP_KEEPIDLE, 30);
        socket.setOption(TCP_KEEPINTERVAL, 10);
        socket.setOption(TCP_KEEPCOUNT, 3);
      }
    } catch (IOException e) {
      LOG.debug("A connection ended as it was accepted", e);
    }
  }
}
