package io.junction.worker.settings;

import static io.junction.worker.settings.WorkerRole.API;
import static io.junction.worker.settings.WorkerRole.SQL;
import static io.junction.worker.settings.WorkerRole.WORKFLOWS;

import io.junction.contract.Coded;
import io.junction.ledger.access.Secret;
import io.junction.ledger.audit.Auditor;
import io.junction.ledger.db.PostgresAddress;
import io.junction.worker.settings.SettingsParser.Max;
import io.junction.worker.settings.SettingsParser.Required;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The worker's settings, in the order of their reference. {@link SettingsParser} fills them in. */
public final class Settings {
  /** Settings that are wrong, each named with its fault. */
  public static final class Invalid extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Invalid(String message) {
      super(message);
    }
  }

  /** How the log is written. */
  public enum LogFormat implements Coded {
    TEXT,
    JSON
  }

  @Option(
      names = "JUNCTION_ROLES",
      defaultValue = "api,face,workflows",
      converter = Formats.Roles.class,
      description = "What this worker does: any of `api`, `face`, `workflows` and `sql`")
  public Set<WorkerRole> roles;

  @Required
  @Option(
      names = "JUNCTION_POSTGRES_URL",
      description = "The ledger's database, as `postgresql://user:password@host:port/database`")
  public PostgresAddress postgresUrl;

  @Option(
      names = "JUNCTION_TEMPORAL_ADDRESS",
      converter = Formats.GrpcTarget.class,
      description = "Temporal's `host:port`")
  public String temporalAddress = "127.0.0.1:7233";

  @Option(
      names = "JUNCTION_TEMPORAL_NAMESPACE",
      description = "The Temporal namespace; one deployment to a namespace")
  public String temporalNamespace = "default";

  @Option(
      names = "JUNCTION_TEMPORAL_UI_URL",
      converter = Formats.HttpUrl.class,
      description =
          "The Temporal UI as a browser reaches it; the console links each write to its run there")
  public @Nullable String temporalUiUrl;

  @Required({API, WORKFLOWS, SQL})
  @Option(
      names = "JUNCTION_SPARK_URL",
      converter = Formats.SparkUrl.class,
      description = "Spark Connect, as `sc://host:port`, or `sc://host:port/;use_ssl=true` for TLS")
  public String sparkUrl;

  @Option(
      names = "JUNCTION_SPARK_TOKEN",
      converter = Formats.Token.class,
      description =
          "Spark Connect's token, unless the URL has `;token=…`. It implies TLS for every host but `localhost`")
  public @Nullable Secret sparkToken;

  @Option(
      names = "JUNCTION_SPARK_CA_FILE",
      converter = Formats.Certificates.class,
      description =
          "The certificates, in PEM, that vouch for Spark Connect; without it, those that the JVM trusts")
  public @Nullable String sparkCaFile;

  @Required({API, WORKFLOWS, SQL})
  @Option(
      names = "JUNCTION_ENGINE_CLASSPATH_FILE",
      converter = Formats.ClassPath.class,
      description =
          "A file that holds the class path of Spark's parser; `./junction worker` sets it")
  public String engineClassPath;

  @Required(API)
  @Option(
      names = "JUNCTION_ADMIN_TOKEN",
      converter = Formats.Token.class,
      description = "The admin's token")
  public Secret adminToken;

  @Option(names = "JUNCTION_HOST", description = "The address that the API and the face listen on")
  public String host = "127.0.0.1";

  @Max(65_535)
  @Option(
      names = "JUNCTION_API_PORT",
      description =
          "The HTTP API's port. Without the role `api` it serves only `/health`, `/ready` and `/metrics`")
  public int apiPort = 8080;

  @Max(65_535)
  @Option(names = "JUNCTION_FACE_PORT", description = "The face's port")
  public int facePort = 8181;

  @Option(
      names = "JUNCTION_FACE_URL",
      converter = Formats.HttpUrl.class,
      description = "Where Spark reaches the face; without it, this worker's host and port")
  public @Nullable String faceUrl;

  @Option(names = "JUNCTION_AUDITOR", description = "The auditor: `enforce`, `shadow` or `off`")
  public Auditor.Mode auditor = Auditor.Mode.ENFORCE;

  @Option(
      names = "JUNCTION_RATIFY_INTERVAL",
      description = "Seconds between scheduled runs of ratify")
  public Duration ratifyInterval = Duration.ofSeconds(30);

  @Max(500)
  @Option(
      names = "JUNCTION_RATIFY_ABORT_LIMIT",
      description = "The aborts in one cycle, resting on absence, that trip ratify's breaker")
  public int ratifyAbortLimit = 3;

  @Option(
      names = "JUNCTION_MAINTENANCE_INTERVAL",
      description = "Seconds between the schedule's looks for tables to compact, trim and clean")
  public Duration maintenanceInterval = Duration.ofSeconds(30);

  @Option(
      names = "JUNCTION_KEY_LIFETIME",
      description = "Seconds that an idempotency key lasts after its write ends (30 days)")
  public Duration keyLifetime = Duration.ofDays(30);

  @Option(names = "JUNCTION_RESULT_LIFETIME", description = "Seconds that a query's result is kept")
  public Duration resultLifetime = Duration.ofHours(1);

  @Option(
      names = "JUNCTION_EVENT_LIFETIME",
      description = "Seconds that an access event is kept (365 days)")
  public Duration eventLifetime = Duration.ofDays(365);

  @Option(
      names = "JUNCTION_DROP_RETENTION",
      description = "Seconds that a dropped table can be restored before it is purged (7 days)")
  public Duration dropRetention = Duration.ofDays(7);

  @Max(1_000_000_000)
  @Option(names = "JUNCTION_RESULT_ROWS", description = "The most rows in a query's result")
  public int resultRows = 2_000_000;

  @Max(1 << 20)
  @Option(names = "JUNCTION_RESULT_MIB", description = "The most MiB of JSON in a query's result")
  public int resultMib = 256;

  @Max(1_000_000)
  @Option(
      names = "JUNCTION_WORKSPACE_RATE",
      description = "New statements a second, for each workspace on each worker")
  public int workspaceRate = 200;

  @Max(1_000_000)
  @Option(names = "JUNCTION_WORKSPACE_QUEUE", description = "Open writes, for each workspace")
  public int workspaceQueue = 1000;

  @Max(100)
  @Option(
      names = "JUNCTION_WORKSPACE_WRITES",
      description = "Writes on Spark at once, for each workspace on each worker; more wait")
  public int workspaceWrites = 8;

  @Max(1_000)
  @Option(
      names = "JUNCTION_WORKSPACE_QUERIES",
      description =
          "Queries at once, for each workspace on each worker; more are refused as `busy`")
  public int workspaceQueries = 16;

  @Max(100_000)
  @Option(
      names = "JUNCTION_WORKSPACE_REQUESTS",
      description =
          "Open HTTP requests, for each workspace on each worker's API, and as many on its face; more are refused")
  public int workspaceRequests = 500;

  @Max(1 << 30)
  @Option(
      names = "JUNCTION_WORKSPACE_RESULT_MIB",
      description =
          "MiB of stored queries and results, for each workspace; its oldest make room. Twice `JUNCTION_RESULT_MIB` if that is more")
  public int workspaceResultMib = 1024;

  @Option(
      names = "JUNCTION_DRAIN_TIME",
      description = "Seconds that running statements get to finish after SIGTERM")
  public Duration drainTime = Duration.ofSeconds(20);

  @Option(
      names = "JUNCTION_LOG_FORMAT",
      description = "The log on standard error: `text` or `json`")
  public LogFormat logFormat = LogFormat.TEXT;

  @Mixin public SqlPortSettings sql;
  @Mixin public LakeSettings lake;
  @Mixin public TemporalSettings temporal;
  @Mixin public JwtSettings jwt;
  @Spec private CommandSpec spec;

  Settings() {}

  public boolean hasRole(WorkerRole role) {
    return roles.contains(role);
  }

  /** Whether the worker needs Temporal, Spark and its parser. */
  public boolean runsStatements() {
    return runsQueries() || hasRole(WORKFLOWS);
  }

  public boolean runsQueries() {
    return hasRole(API) || hasRole(SQL);
  }

  /** The texts that must never reach the log. */
  public List<String> secrets() {
    List<String> secrets = new ArrayList<>(List.of(postgresUrl.password()));
    for (OptionSpec option : spec.options()) {
      if (option.<Object>getValue() instanceof Secret secret) {
        secrets.add(secret.text());
      }
    }
    Pattern.compile(";token=([^;]+)")
        .matcher(String.valueOf(sparkUrl))
        .results()
        .forEach(token -> secrets.add(token.group(1)));
    return secrets;
  }

  boolean has(String key) {
    return spec.findOption(key).getValue() != null;
  }
}
