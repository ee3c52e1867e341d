package io.junction.engine.spark;

import io.junction.commit.RoutesOnly;
import io.junction.commit.rules.PropertyRules;
import io.junction.commit.storage.S3Access;
import io.junction.commit.storage.Storage;
import io.junction.contract.SqlSetting;
import io.junction.engine.Scope;
import io.junction.ledger.access.Secret;
import io.junction.ledger.index.Names;
import io.junction.spark.DiskFileSystem;
import io.junction.spark.scheduling.WorkspacePools;
import io.junction.sql.SqlParser;
import io.junction.sql.facts.Verb;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.rest.RESTUtil;

/** The settings of the Spark session that runs one attempt or query. */
public final class SessionSettings {
  private final String faceUrl;
  private final Map<String, String> s3;

  /** Takes the URL at which Spark reaches the face. */
  public SessionSettings(String faceUrl, Storage storage) {
    this.faceUrl = faceUrl;
    this.s3 = storage.s3().map(S3Access::clientProperties).orElse(Map.of());
  }

  /** What Spark and the plugin are told of a statement. A session that is made ahead lacks it. */
  static Map<String, String> of(Scope scope) {
    UUID workspace = scope.subject().workspace().id();
    Map<String, String> settings = new HashMap<>(WorkspacePools.settings(workspace));
    settings.put("spark.junction.workspace", workspace.toString());
    settings.put("spark.junction.user", scope.subject().principal());
    settings.putAll(scope.context().settings());
    if (scope.facts().verb() == Verb.CREATE_TABLE && !scope.facts().described().isEmpty()) {
      // LIKE leaves these out of its copy.
      settings.put("spark.junction.refused-properties", PropertyRules.refusedKeys());
    }
    return settings;
  }

  Map<String, String> of(SessionDefaults defaults, Set<String> catalogs, Secret credential) {
    Map<String, String> settings = new HashMap<>(SqlParser.settings());
    settings.put("spark.sql.defaultCatalog", defaults.catalog());
    Stream.of(SqlSetting.values()).forEach(each -> settings.put(each.key(), each.defaultValue()));
    // Failures are told apart by their causes' types and origins.
    settings.put("spark.sql.connect.enrichError.enabled", "true");
    settings.put("spark.sql.connect.serverStacktrace.enabled", "true");
    for (String catalog : catalogs) {
      String key = "spark.sql.catalog." + catalog;
      settings.put(key, "io.junction.spark.JunctionCatalog");
      catalog(defaults, catalog, credential)
          .forEach((option, value) -> settings.put(key + "." + option, value));
      s3.forEach((option, value) -> settings.put(key + "." + option, value));
      if (credential.is(Secret.Kind.ATTEMPT)) {
        DiskFileSystem.HADOOP_SETTINGS.forEach(
            (option, value) -> settings.put(key + ".hadoop." + option, value));
      }
    }
    return settings;
  }

  /** Spark never closes a catalog. With OAuth2 or metrics on, each would leak a thread. */
  private Map<String, String> catalog(SessionDefaults defaults, String name, Secret credential) {
    return Map.ofEntries(
        Map.entry("type", "rest"),
        Map.entry("uri", faceUrl),
        Map.entry("header." + RoutesOnly.HEADER, RoutesOnly.VALUE),
        Map.entry("prefix", RESTUtil.encodePathSegment(name)),
        Map.entry(
            "default-namespace",
            Names.same(name, defaults.catalog()) ? defaults.schema() : "default"),
        Map.entry("rest.auth.type", "none"),
        Map.entry("header.Authorization", "Bearer " + credential.text()),
        Map.entry("rest-metrics-reporting-enabled", "false"),
        // The session serves one statement, which thus loads each table once and at one snapshot.
        Map.entry("cache-enabled", "true"),
        Map.entry("cache.expiration-interval-ms", "-1"),
        // A query is sent a table's history only once it asks for that.
        Map.entry("snapshot-loading-mode", credential.is(Secret.Kind.ATTEMPT) ? "all" : "refs"),
        // The workflow owns retries. The client cannot be told to make none.
        Map.entry("rest.client.max-retries", "1"),
        // The face syncs all of a commit's files before it answers, and a rerun would write them
        // anew.
        Map.entry(
            "rest.client.socket-timeout-ms",
            credential.is(Secret.Kind.ATTEMPT) ? "600000" : "30000"));
  }
}
