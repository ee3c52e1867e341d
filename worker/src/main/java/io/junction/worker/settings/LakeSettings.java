package io.junction.worker.settings;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.junction.commit.storage.S3Access;
import io.junction.commit.storage.S3Path;
import io.junction.commit.upstream.RestAccess;
import io.junction.ledger.access.Secret;
import io.junction.worker.settings.SettingsParser.Required;
import java.net.URI;
import org.apache.iceberg.rest.ResourcePaths;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** The settings of the tables' storage and of the upstream catalog. */
public final class LakeSettings {
  @Required
  @Option(
      names = "JUNCTION_WAREHOUSE",
      converter = Warehouse.class,
      description =
          "Where new tables go: `s3://bucket/prefix`, or an absolute directory that Spark and the workers share")
  public String warehouse;

  @Option(
      names = "JUNCTION_S3_REGION",
      converter = Region.class,
      description = "The S3 store's region; needed for any table in S3")
  @Nullable String s3Region;

  @Option(
      names = "JUNCTION_S3_ENDPOINT",
      converter = Endpoint.class,
      description =
          "An S3 store other than Amazon's, as `https://host:port`; workers and engines all use this address")
  @Nullable URI s3Endpoint;

  @Option(
      names = "JUNCTION_S3_PATH_STYLE",
      description =
          "Whether the bucket goes in the path and not in the host name; without it, `true` if an endpoint is set")
  @Nullable Boolean s3PathStyle;

  @Option(
      names = "JUNCTION_S3_ACCESS_KEY_ID",
      description =
          "The id of the worker's key to S3; without it, the AWS SDK's default credentials")
  @Nullable String s3AccessKeyId;

  @Option(names = "JUNCTION_S3_SECRET_ACCESS_KEY", description = "That key's secret")
  @Nullable Secret s3SecretAccessKey;

  @Option(
      names = "JUNCTION_UPSTREAM_URL",
      converter = ServiceUrl.class,
      description =
          "An Iceberg REST catalog; without it, Iceberg's JdbcCatalog in the ledger's database")
  @Nullable String upstreamUrl;

  @Option(
      names = "JUNCTION_UPSTREAM_WAREHOUSE",
      description = "The `warehouse` to ask that catalog for")
  @Nullable String upstreamWarehouse;

  @Option(
      names = "JUNCTION_UPSTREAM_PREFIX",
      description = "The prefix of its paths, if it does not name one itself")
  @Nullable String upstreamPrefix;

  @Option(
      names = "JUNCTION_UPSTREAM_TOKEN",
      converter = Formats.Token.class,
      description = "A bearer token for it")
  @Nullable Secret upstreamToken;

  @Option(
      names = "JUNCTION_UPSTREAM_CLIENT_ID",
      converter = ClientId.class,
      description = "An OAuth2 client for it, in place of a token")
  @Nullable String upstreamClientId;

  @Option(names = "JUNCTION_UPSTREAM_CLIENT_SECRET", description = "That client's secret")
  @Nullable Secret upstreamClientSecret;

  @Option(
      names = "JUNCTION_UPSTREAM_TOKEN_URL",
      converter = ServiceUrl.class,
      description =
          "Where that client gets its tokens; without it, the catalog's own `v1/oauth/tokens`")
  @Nullable String upstreamTokenUrl;

  @Option(names = "JUNCTION_UPSTREAM_SCOPE", description = "The scope that the client asks for")
  String upstreamScope = "catalog";

  @Option(
      names = "JUNCTION_UPSTREAM_ATOMIC",
      description =
          "Whether that catalog's `transactions/commit` lands whole or not at all; without it, a transaction may change one existing table")
  Boolean upstreamAtomic = false;

  /** Null without S3. */
  public @Nullable S3Access s3() {
    if (s3Region == null) {
      return null;
    }
    return new S3Access(
        s3Region,
        s3Endpoint,
        requireNonNullElse(s3PathStyle, s3Endpoint != null),
        s3AccessKeyId == null
            ? S3Access.ambientKey()
            : S3Access.key(s3AccessKeyId, requireNonNull(s3SecretAccessKey).text()));
  }

  /** Null without a REST catalog. */
  public @Nullable RestAccess upstream() {
    if (upstreamUrl == null) {
      return null;
    }
    RestAccess.Client client =
        upstreamClientId == null
            ? null
            : new RestAccess.Client(
                requireNonNullElse(upstreamTokenUrl, ResourcePaths.tokens()),
                upstreamClientId,
                requireNonNull(upstreamClientSecret),
                upstreamScope);
    return new RestAccess(
        upstreamUrl, upstreamWarehouse, upstreamPrefix, upstreamToken, client, upstreamAtomic);
  }

  static final class Warehouse implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      checkArgument(
          S3Path.of(text).filter(path -> path.bucket().isEmpty() || !path.plain()).isEmpty(),
          "it must look like s3://bucket/prefix");
      checkArgument(text.contains(":/") || text.startsWith("/"), "it must start with /");
      return text;
    }
  }

  static final class Region extends Formats.Matching {
    Region() {
      super("[A-Za-z0-9_-]+", "it must be a region's name, such as eu-west-1");
    }
  }

  static final class ClientId extends Formats.Matching {
    ClientId() {
      super("[^:]+", "it may not hold a colon; the secret has a setting of its own");
    }
  }

  static final class Endpoint implements ITypeConverter<URI> {
    @Override
    public URI convert(String text) {
      URI url = URI.create(new ServiceUrl().convert(text.replaceFirst("/+$", "")));
      checkArgument(
          url.getRawPath().isEmpty() && url.getRawQuery() == null,
          "it must end with the host or port, without a bucket");
      checkArgument(
          url.getHost() != null,
          "the AWS SDK takes no such host name. Use one without an underscore");
      return url;
    }
  }

  static final class ServiceUrl implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      URI url = Formats.url(text, "https://host:port", "http", "https");
      checkArgument(
          !url.getAuthority().contains("@"), "it must name a host without a user or a password");
      return text;
    }
  }
}
