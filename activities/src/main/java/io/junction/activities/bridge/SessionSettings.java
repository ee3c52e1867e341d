package io.junction.activities.bridge;

import io.junction.activities.gate.Scope;
import io.junction.ledger.access.Secret;
import io.junction.ledger.index.Names;
import io.junction.sql.SqlParser;
import java.util.HashMap;
import java.util.Map;

/** The settings of the Spark session that runs one attempt or query. */
public final class SessionSettings {
  private static final String WHOLE_FILE_DELETE =
      "org.apache.spark.sql.execution.datasources.v2.OptimizeMetadataOnlyDeleteFromTable";

  private final String faceUrl;

  /** Takes the URL at which Spark reaches the face. */
  public SessionSettings(String faceUrl) {
    this.faceUrl = faceUrl;
  }

  public Map<String, String> of(Scope scope, Secret credential, boolean rowByRow) {
    Map<String, String> settings = new HashMap<>(SqlParser.settings());
    settings.put("spark.sql.defaultCatalog", scope.defaultCatalog());
    settings.put("spark.sql.session.timeZone", "UTC");
    settings.put("spark.sql.sources.partitionOverwriteMode", "static");
    // Failures are told apart by their causes' types and origins.
    settings.put("spark.sql.connect.enrichError.enabled", "true");
    settings.put("spark.sql.connect.serverStacktrace.enabled", "true");
    if (rowByRow) {
      settings.put("spark.sql.optimizer.excludedRules", WHOLE_FILE_DELETE);
    }
    for (String catalog : scope.catalogs()) {
      String key = "spark.sql.catalog." + catalog;
      settings.put(key, "org.apache.iceberg.spark.SparkCatalog");
      catalog(scope, catalog, credential)
          .forEach((option, value) -> settings.put(key + "." + option, value));
    }
    return settings;
  }

  /** Spark never closes a catalog. With OAuth2 or metrics on, each would leak a thread. */
  private Map<String, String> catalog(Scope scope, String name, Secret credential) {
    return Map.ofEntries(
        Map.entry("type", "rest"),
        Map.entry("uri", faceUrl),
        Map.entry("warehouse", name),
        Map.entry(
            "default-namespace",
            Names.same(name, scope.defaultCatalog()) ? scope.defaultSchema() : "default"),
        Map.entry("rest.auth.type", "none"),
        Map.entry("header.Authorization", "Bearer " + credential.text()),
        Map.entry("rest-metrics-reporting-enabled", "false"),
        // The session serves one statement, which thus loads each table once and at one snapshot.
        Map.entry("cache-enabled", "true"),
        Map.entry("cache.expiration-interval-ms", "-1"),
        // The workflow owns retries. The client cannot be told to make none.
        Map.entry("rest.client.max-retries", "1"),
        Map.entry("rest.client.socket-timeout-ms", "30000"));
  }
}
