package io.junction.deployment;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.TrustManagerFactory;

/**
 * Terminates TLS in front of gRPC servers, as a load balancer would. One self-signed certificate
 * for localhost is the server's, the client's and the authority.
 */
final class TlsFront implements AutoCloseable {
  private static final String PASSWORD = "unimportant";

  final Path certificate;
  final Path key;

  private final SSLContext context = SSLContext.getInstance("TLS");
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Closeable> sockets = new CopyOnWriteArrayList<>();

  TlsFront(Path directory) throws IOException, GeneralSecurityException {
    Path file = directory.resolve("localhost.p12");
    Command.run(
        directory,
        Map.of(),
        Command.jdk("keytool"),
        "-genkeypair",
        "-keyalg",
        "EC",
        "-alias",
        "it",
        "-dname",
        "CN=localhost",
        "-ext",
        "san=dns:localhost",
        "-storepass",
        PASSWORD,
        "-keystore",
        file);
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    certificate =
        pem(
            directory.resolve("localhost.crt"),
            "CERTIFICATE",
            store.getCertificate("it").getEncoded());
    key =
        pem(
            directory.resolve("localhost.key"),
            "PRIVATE KEY",
            store.getKey("it", PASSWORD.toCharArray()).getEncoded());
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, PASSWORD.toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
  }

  /** Returns the port at which a plain server on loopback is reached over TLS. */
  int before(int plainPort, boolean needsClientCertificate) throws IOException {
    SSLServerSocket listener =
        (SSLServerSocket)
            context
                .getServerSocketFactory()
                .createServerSocket(0, 50, InetAddress.getLoopbackAddress());
    sockets.add(listener);
    SSLParameters parameters = listener.getSSLParameters();
    parameters.setApplicationProtocols(new String[] {"h2"});
    parameters.setNeedClientAuth(needsClientCertificate);
    listener.setSSLParameters(parameters);
    threads.execute(
        () -> {
          while (!listener.isClosed()) {
            try {
              join(listener.accept(), plainPort);
            } catch (IOException expected) {
              // The server is not up yet, or the test is over.
            }
          }
        });
    return listener.getLocalPort();
  }

  private void join(Socket client, int plainPort) throws IOException {
    try {
      Socket server = new Socket(InetAddress.getLoopbackAddress(), plainPort);
      sockets.add(server);
      threads.execute(() -> copy(client, server));
      threads.execute(() -> copy(server, client));
    } catch (IOException e) {
      client.close();
      throw e;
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

  private static Path pem(Path file, String kind, byte[] der) throws IOException {
    return Files.writeString(
        file,
        "-----BEGIN %s-----\n%s\n-----END %s-----\n"
            .formatted(kind, Base64.getMimeEncoder().encodeToString(der), kind));
  }

  @Override
  public void close() throws IOException {
    for (Closeable socket : sockets) {
      socket.close();
    }
    threads.shutdownNow();
  }
}
