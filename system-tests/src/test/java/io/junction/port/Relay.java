package io.junction.port;

import io.junction.local.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Carries one connection to a port on loopback, until it is cut as a network would cut it. */
final class Relay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  private final Socket server;

  Relay(int port) throws IOException {
    server = new Socket(InetAddress.getLoopbackAddress(), port);
    new Thread(this::carry).start();
  }

  String address() {
    return Loopback.HOST + ":" + listener.getLocalPort();
  }

  void cut() throws IOException {
    server.close();
  }

  @Override
  public void close() throws IOException {
    cut();
    listener.close();
  }

  private void carry() {
    try (Socket client = listener.accept()) {
      new Thread(() -> copy(client, server)).start();
      copy(server, client);
    } catch (IOException expected) {
      // It was closed before anyone came.
    }
  }

  private static void copy(Socket from, Socket to) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException expected) {
      // One side has left, and now the other knows.
    }
  }
}
