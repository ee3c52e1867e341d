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
    return Map.of(
        "type", "rest",
        "uri", faceUrl,
        "warehouse", name,
        "default-namespace",
            Names.same(name, scope.defaultCatalog()) ? scope.defaultSchema() : "default",
        "rest.auth.type", "none",
        "header.Authorization", "Bearer " + credential.text(),
        "rest-metrics-reporting-enabled", "false",
        "cache-enabled", "false",
        // The workflow owns retries. The client cannot be told to make none.
        "rest.client.max-retries", "1",
        "rest.client.socket-timeout-ms", "30000");
  }
}
