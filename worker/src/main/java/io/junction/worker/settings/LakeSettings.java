package io.junction.worker.settings;

import io.junction.commit.storage.S3Path;
import io.junction.ledger.access.Secret;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The settings of the tables' storage and of the upstream catalog. */
public final class LakeSettings {
  public static final Setting<String> WAREHOUSE =
      Setting.of(
          "WAREHOUSE",
          null,
          LakeSettings::location,
          "Where new tables go: `s3://bucket/prefix`, or an absolute directory that Spark and the workers share");
  public static final Setting<String> S3_REGION =
      Setting.of(
          "S3_REGION",
          "",
          LakeSettings::region,
          "The S3 store's region; needed for any table in S3");
  public static final Setting<URI> S3_ENDPOINT =
      Setting.of(
          "S3_ENDPOINT",
          "",
          LakeSettings::origin,
          "An S3 store other than Amazon's, as `https://host:port`; workers and engines all use this address");
  public static final Setting<Boolean> S3_PATH_STYLE =
      Setting.of(
          "S3_PATH_STYLE",
          "",
          Formats::truth,
          "Whether the bucket goes in the path and not in the host name; without it, `true` if an endpoint is set");
  public static final Setting<String> S3_ACCESS_KEY_ID =
      Setting.of(
          "S3_ACCESS_KEY_ID",
          "",
          s -> s,
          "The id of the worker's key to S3; without it, the AWS SDK's default credentials");
  public static final Setting<Secret> S3_SECRET_ACCESS_KEY =
      Setting.of("S3_SECRET_ACCESS_KEY", "", Secret::new, "That key's secret");
  public static final Setting<String> UPSTREAM_URL =
      Setting.of(
          "UPSTREAM_URL",
          "",
          s -> url(s).toString(),
          "An Iceberg REST catalog; without it, Iceberg's JdbcCatalog in the ledger's database");
  public static final Setting<String> UPSTREAM_WAREHOUSE =
      Setting.of("UPSTREAM_WAREHOUSE", "", s -> s, "The `warehouse` to ask that catalog for");
  public static final Setting<String> UPSTREAM_PREFIX =
      Setting.of(
          "UPSTREAM_PREFIX", "", s -> s, "The prefix of its paths, if it does not name one itself");
  public static final Setting<Secret> UPSTREAM_TOKEN =
      Setting.of("UPSTREAM_TOKEN", "", Formats::token, "A bearer token for it");
  public static final Setting<String> UPSTREAM_CLIENT_ID =
      Setting.of(
          "UPSTREAM_CLIENT_ID",
          "",
          LakeSettings::clientId,
          "An OAuth2 client for it, in place of a token");
  public static final Setting<Secret> UPSTREAM_CLIENT_SECRET =
      Setting.of("UPSTREAM_CLIENT_SECRET", "", Secret::new, "That client's secret");
  public static final Setting<String> UPSTREAM_TOKEN_URL =
      Setting.of(
          "UPSTREAM_TOKEN_URL",
          "",
          s -> url(s).toString(),
          "Where that client gets its tokens; without it, the catalog's own `v1/oauth/tokens`");
  public static final Setting<String> UPSTREAM_SCOPE =
      Setting.of("UPSTREAM_SCOPE", "catalog", s -> s, "The scope that the client asks for");

  static final List<Setting<?>> ALL =
      List.of(
          WAREHOUSE,
          S3_REGION,
          S3_ENDPOINT,
          S3_PATH_STYLE,
          S3_ACCESS_KEY_ID,
          S3_SECRET_ACCESS_KEY,
          UPSTREAM_URL,
          UPSTREAM_WAREHOUSE,
          UPSTREAM_PREFIX,
          UPSTREAM_TOKEN,
          UPSTREAM_CLIENT_ID,
          UPSTREAM_CLIENT_SECRET,
          UPSTREAM_TOKEN_URL,
          UPSTREAM_SCOPE);

  private LakeSettings() {}

  /** What is wrong between settings that are each valid. */
  static List<String> faults(Settings settings) {
    List<String> faults = new ArrayList<>();
    if (settings.find(WAREHOUSE).flatMap(S3Path::of).isPresent()) {
      faults.addAll(settings.needs(WAREHOUSE, S3_REGION));
    }
    faults.addAll(settings.needs(S3_ENDPOINT, S3_REGION));
    faults.addAll(settings.together(S3_ACCESS_KEY_ID, S3_SECRET_ACCESS_KEY));
    faults.addAll(settings.together(UPSTREAM_CLIENT_ID, UPSTREAM_CLIENT_SECRET));
    faults.addAll(settings.needs(UPSTREAM_TOKEN_URL, UPSTREAM_CLIENT_ID));
    Stream.of(UPSTREAM_WAREHOUSE, UPSTREAM_PREFIX, UPSTREAM_TOKEN, UPSTREAM_CLIENT_ID)
        .forEach(setting -> faults.addAll(settings.needs(setting, UPSTREAM_URL)));
    if (settings.has(UPSTREAM_TOKEN) && settings.has(UPSTREAM_CLIENT_ID)) {
      faults.add(
          UPSTREAM_TOKEN.key() + " and " + UPSTREAM_CLIENT_ID.key() + " are both set. Keep one.");
    }
    return faults;
  }

  private static String location(String text) {
    if (S3Path.of(text).filter(path -> path.bucket().isEmpty() || !path.plain()).isPresent()) {
      throw new IllegalArgumentException("it must look like s3://bucket/prefix");
    }
    return text.contains(":/") ? text : Formats.startingWith(text, "/");
  }

  private static String region(String text) {
    if (!text.matches("[A-Za-z0-9_-]+")) {
      throw new IllegalArgumentException("it must be a region's name, such as eu-west-1");
    }
    return text;
  }

  private static String clientId(String text) {
    if (text.contains(":")) {
      throw new IllegalArgumentException(
          "it may not hold a colon; the secret has a setting of its own");
    }
    return text;
  }

  private static URI origin(String text) {
    URI url = url(text.replaceFirst("/+$", ""));
    if (!url.getRawPath().isEmpty() || url.getRawQuery() != null) {
      throw new IllegalArgumentException("it must end with the host or port, without a bucket");
    } else if (url.getHost() == null) {
      throw new IllegalArgumentException(
          "the AWS SDK takes no such host name. Use one without an underscore");
    }
    return url;
  }

  private static URI url(String text) {
    URI url = Formats.url(text, "https://host:port", "http", "https");
    if (url.getAuthority().contains("@")) {
      throw new IllegalArgumentException("it must name a host without a user or a password");
    }
    return url;
  }
}
