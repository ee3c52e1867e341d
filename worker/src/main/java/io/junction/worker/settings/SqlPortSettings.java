package io.junction.worker.settings;

import io.junction.ledger.access.Secret;
import io.junction.port.wire.PortConfig;
import io.junction.port.wire.ServerIdentity;
import io.junction.worker.settings.SettingsParser.Max;
import java.security.GeneralSecurityException;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The SQL port, which only a worker with the role {@code sql} opens. */
public final class SqlPortSettings {
  @Option(
      names = "JUNCTION_SQL_HOST",
      description = "The address that the SQL port listens on; without it, `JUNCTION_HOST`")
  public @Nullable String host;

  @Max(65_535)
  @Option(names = "JUNCTION_SQL_PORT", description = "The SQL port, for the role `sql`")
  public int port = 10_000;

  @Option(
      names = "JUNCTION_SQL_CERT_FILE",
      converter = Formats.Certificates.class,
      description =
          "The SQL port's certificate, with its chain, in PEM. With it the port takes only TLS")
  public @Nullable String certFile;

  @Option(
      names = "JUNCTION_SQL_KEY_FILE",
      converter = Formats.PrivateKey.class,
      description = "That certificate's key: unencrypted PKCS #8, in PEM")
  public @Nullable Secret keyFile;

  @Max(2_000)
  @Option(
      names = "JUNCTION_SQL_CONNECTIONS",
      description = "Connections to each worker's SQL port; more are refused")
  public int connections = 500;

  @Max(2_000)
  @Option(
      names = "JUNCTION_WORKSPACE_CONNECTIONS",
      description = "How many of them one workspace may have")
  public int workspaceConnections = 100;

  @Option(
      names = "JUNCTION_SQL_IDLE_TIME",
      description = "Seconds without a request after which the SQL port closes a connection")
  public Duration idleTime = Duration.ofHours(1);

  public PortConfig config(String workerHost) {
    return new PortConfig(
        host == null ? workerHost : host,
        port,
        tls(),
        connections,
        workspaceConnections,
        PortConfig.Times.withIdle(idleTime));
  }

  private @Nullable SSLContext tls() {
    try {
      return certFile == null || keyFile == null ? null : ServerIdentity.of(certFile, keyFile);
    } catch (GeneralSecurityException e) {
      throw new Settings.Invalid(
          "JUNCTION_SQL_KEY_FILE is not valid: it must hold the key of the first certificate in JUNCTION_SQL_CERT_FILE.");
    }
  }
}
