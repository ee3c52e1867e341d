package io.junction.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Ports and probes on 127.0.0.1, the only address the stack listens on. */
public final class Loopback {
  public static final String HOST = "127.0.0.1";

  // Below every common ephemeral range: no outgoing connection takes the port of a child that is
  // down for a restart.
  private static final int FIRST_FREE = 20_000;
  private static final int LAST_FREE = 32_000;

  private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();
  private static final int PROBE_MILLIS = 3000;

  private Loopback() {}

  public static InetSocketAddress address(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  public static URI http(int port) {
    return URI.create("http://" + HOST + ":" + port);
  }

  /** A port that is free now, and that this JVM has not handed out before. */
  public static int freePort() {
    for (int i = 0; i < 1000; i++) {
      int port = ThreadLocalRandom.current().nextInt(FIRST_FREE, LAST_FREE);
      if (HANDED_OUT.add(port) && bindError(port).isEmpty()) {
        return port;
      }
    }
    throw new StackException("No free port between " + FIRST_FREE + " and " + LAST_FREE + ".");
  }

  static Optional<String> bindError(int port) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(address(port));
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  public static boolean accepts(int port) {
    try (Socket socket = new Socket()) {
      socket.connect(address(port), PROBE_MILLIS);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** The body of a GET that is answered with 200. */
  public static Optional<String> get(int port, String path) {
    try {
      HttpURLConnection connection =
          (HttpURLConnection) http(port).resolve(path).toURL().openConnection(Proxy.NO_PROXY);
      connection.setConnectTimeout(PROBE_MILLIS);
      connection.setReadTimeout(PROBE_MILLIS);
      try {
        return connection.getResponseCode() == 200
            ? Optional.of(new String(connection.getInputStream().readAllBytes(), UTF_8))
            : Optional.empty();
      } finally {
        connection.disconnect();
      }
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
