package io.junction.worker.settings;

import io.junction.ledger.access.Secret;
import io.junction.workflows.PayloadKeys;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** How the connection to Temporal is secured, and what Temporal stores. */
public final class TemporalSettings {
  @Option(names = "JUNCTION_TEMPORAL_TLS", description = "Whether to reach Temporal over TLS")
  public Boolean tls = false;

  @Option(
      names = "JUNCTION_TEMPORAL_CA_FILE",
      converter = Formats.Certificates.class,
      description =
          "The certificates, in PEM, that vouch for Temporal; without it, those that the JVM trusts")
  public @Nullable String caFile;

  @Option(
      names = "JUNCTION_TEMPORAL_SERVER_NAME",
      converter = HostName.class,
      description = "The name in Temporal's certificate, if it is not the address's host")
  public @Nullable String serverName;

  @Option(
      names = "JUNCTION_TEMPORAL_CERT_FILE",
      converter = Formats.Certificates.class,
      description = "A client certificate for Temporal, with its chain, in PEM")
  public @Nullable String certFile;

  @Option(
      names = "JUNCTION_TEMPORAL_KEY_FILE",
      converter = Formats.PrivateKey.class,
      description = "That certificate's key: unencrypted PKCS #8, in PEM")
  public @Nullable Secret keyFile;

  @Option(
      names = "JUNCTION_TEMPORAL_API_KEY",
      converter = Formats.Token.class,
      description = "An API key for Temporal")
  public @Nullable Secret apiKey;

  @Option(
      names = "JUNCTION_PAYLOAD_KEYS",
      converter = KeyList.class,
      description =
          "Keys that encrypt Temporal's histories, as `name:key,name:key`; the first encrypts")
  public @Nullable Secret payloadKeys;

  static final class HostName extends Formats.Matching {
    HostName() {
      super("[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?", "it must be a host name");
    }
  }

  static final class KeyList implements ITypeConverter<Secret> {
    @Override
    public Secret convert(String text) {
      PayloadKeys.parse(text);
      return new Secret(text);
    }
  }
}
