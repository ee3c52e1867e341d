package io.junction.worker.settings;

import io.junction.commit.storage.S3Path;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Finds what is wrong between settings that are each valid. */
final class Combinations {
  private final Settings settings;
  private final List<String> faults = new ArrayList<>();

  Combinations(Settings settings) {
    this.settings = settings;
  }

  List<String> faults() {
    faultIf(
        settings.hasRole(WorkerRole.FACE) && settings.apiPort == settings.facePort,
        "JUNCTION_FACE_PORT must differ from JUNCTION_API_PORT.");
    if (settings.runsStatements()) {
      checkSpark();
    }
    if (settings.hasRole(WorkerRole.SQL)) {
      checkSqlPort();
    }
    together("SQL_CERT_FILE", "SQL_KEY_FILE");
    together("TEMPORAL_CERT_FILE", "TEMPORAL_KEY_FILE");
    for (String name : List.of("CA_FILE", "SERVER_NAME", "CERT_FILE", "API_KEY")) {
      faultIf(
          has("TEMPORAL_" + name) && !settings.temporal.tls,
          "JUNCTION_TEMPORAL_" + name + " needs JUNCTION_TEMPORAL_TLS=true.");
    }
    together("JWT_ISSUER", "JWT_KEYS_URL", "JWT_AUDIENCE");
    if (S3Path.of(settings.lake.warehouse).isPresent()) {
      needs("WAREHOUSE", "S3_REGION");
    }
    needs("S3_ENDPOINT", "S3_REGION");
    together("S3_ACCESS_KEY_ID", "S3_SECRET_ACCESS_KEY");
    together("UPSTREAM_CLIENT_ID", "UPSTREAM_CLIENT_SECRET");
    needs("UPSTREAM_TOKEN_URL", "UPSTREAM_CLIENT_ID");
    for (String name : List.of("WAREHOUSE", "PREFIX", "TOKEN", "CLIENT_ID")) {
      needs("UPSTREAM_" + name, "UPSTREAM_URL");
    }
    if (settings.lake.upstreamAtomic) {
      needs("UPSTREAM_ATOMIC", "UPSTREAM_URL");
    }
    faultIf(
        has("UPSTREAM_TOKEN") && has("UPSTREAM_CLIENT_ID"),
        "JUNCTION_UPSTREAM_TOKEN and JUNCTION_UPSTREAM_CLIENT_ID are both set. Keep one.");
    return faults;
  }

  private void checkSqlPort() {
    SqlPortSettings sql = settings.sql;
    faultIf(
        sql.port == settings.apiPort
            || (settings.hasRole(WorkerRole.FACE) && sql.port == settings.facePort),
        "JUNCTION_SQL_PORT must differ from JUNCTION_API_PORT and JUNCTION_FACE_PORT.");
    faultIf(
        sql.workspaceConnections > sql.connections,
        "JUNCTION_WORKSPACE_CONNECTIONS is %d, which is over JUNCTION_SQL_CONNECTIONS."
            .formatted(sql.workspaceConnections));
  }

  private void checkSpark() {
    String url = settings.sparkUrl;
    faultIf(
        settings.sparkCaFile != null && !url.contains(";use_ssl=true"),
        "JUNCTION_SPARK_CA_FILE needs ;use_ssl=true in JUNCTION_SPARK_URL.");
    faultIf(
        settings.sparkToken != null && url.contains(";token="),
        "JUNCTION_SPARK_TOKEN is set, and JUNCTION_SPARK_URL has a token too. Keep one.");
    if (settings.faceUrl != null) {
      return;
    }
    boolean localOnly =
        Formats.isLoopback(settings.host) || settings.host.matches("0\\.0\\.0\\.0|::");
    if (!settings.hasRole(WorkerRole.FACE)) {
      faults.add("JUNCTION_FACE_URL is not set, and this worker has no face for Spark to reach.");
    } else if (localOnly && !Formats.isLoopback(URI.create(url).getHost())) {
      faults.add(
          "JUNCTION_FACE_URL is not set, and Spark on another host cannot reach the face at %s."
              .formatted(settings.host));
    }
  }

  private void needs(String name, String needed) {
    faultIf(
        has(name) && !has(needed),
        "JUNCTION_%s is not set, and JUNCTION_%s needs it.".formatted(needed, name));
  }

  /** These must be given all or not at all. */
  private void together(String... names) {
    for (String given : Stream.of(names).filter(this::has).limit(1).toList()) {
      Stream.of(names).forEach(other -> needs(given, other));
    }
  }

  private boolean has(String name) {
    return settings.has("JUNCTION_" + name);
  }

  private void faultIf(boolean wrong, String fault) {
    if (wrong) {
      faults.add(fault);
    }
  }
}
