package io.junction.worker.settings;

import io.junction.contract.Coded;
import io.junction.ledger.access.Secret;
import io.junction.ledger.audit.Auditor;
import io.junction.ledger.db.PostgresAddress;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The settings of a worker's roles, addresses, limits and lifetimes. */
public final class WorkerSettings {
  public static final Setting<Set<WorkerRole>> ROLES =
      Setting.of(
          "ROLES",
          "api,face,workflows",
          WorkerSettings::roles,
          "What this worker does: any of `api`, `face` and `workflows`");
  public static final Setting<PostgresAddress> POSTGRES_URL =
      Setting.of(
          "POSTGRES_URL",
          null,
          PostgresAddress::parse,
          "The ledger's database, as `postgresql://user:password@host:port/database`");
  public static final Setting<String> TEMPORAL_ADDRESS =
      Setting.of("TEMPORAL_ADDRESS", "127.0.0.1:7233", Formats::target, "Temporal's `host:port`");
  public static final Setting<String> TEMPORAL_NAMESPACE =
      Setting.of(
          "TEMPORAL_NAMESPACE",
          "default",
          s -> s,
          "The Temporal namespace; one deployment to a namespace");
  public static final Setting<String> TEMPORAL_UI_URL =
      Setting.of(
          "TEMPORAL_UI_URL",
          "",
          s -> Formats.url(s, "https://host:port", "http", "https").toString(),
          "The Temporal UI as a browser reaches it; the console links each write to its run there");
  public static final Setting<String> SPARK_URL =
      Setting.requiredFor(
          WorkerRole.onSpark(),
          "SPARK_URL",
          s -> Formats.url(s, "sc://host:port", "sc").toString(),
          "Spark Connect, as `sc://host:port`, or `sc://host:port/;use_ssl=true` for TLS");
  public static final Setting<Secret> SPARK_TOKEN =
      Setting.of(
          "SPARK_TOKEN",
          "",
          Formats::token,
          "Spark Connect's token, unless the URL has `;token=…`. It implies TLS for every host but `localhost`");
  public static final Setting<String> SPARK_CA_FILE =
      Setting.of(
          "SPARK_CA_FILE",
          "",
          Formats::certificates,
          "The certificates, in PEM, that vouch for Spark Connect; without it, those that the JVM trusts");
  public static final Setting<String> ENGINE_CLASSPATH_FILE =
      Setting.requiredFor(
          WorkerRole.onSpark(),
          "ENGINE_CLASSPATH_FILE",
          Formats::classPath,
          "A file that holds the class path of Spark's parser; `./junction worker` sets it");

  public static final Setting<Secret> ADMIN_TOKEN =
      Setting.requiredFor(
          EnumSet.of(WorkerRole.API), "ADMIN_TOKEN", Formats::token, "The admin's token");
  public static final Setting<String> HOST =
      Setting.of("HOST", "127.0.0.1", s -> s, "The address that the API and the face listen on");
  public static final Setting<Integer> API_PORT =
      Setting.of(
          "API_PORT",
          "8080",
          Formats.between(1, 65535),
          "The HTTP API's port. Without the role `api` it serves only `/health`, `/ready` and `/metrics`");
  public static final Setting<Integer> FACE_PORT =
      Setting.of("FACE_PORT", "8181", Formats.between(1, 65535), "The face's port");
  public static final Setting<String> FACE_URL =
      Setting.of(
          "FACE_URL",
          "",
          s -> Formats.url(s, "http://host:port", "http", "https").toString(),
          "Where Spark reaches the face; without it, this worker's host and port");
  public static final Setting<Auditor.Mode> AUDITOR =
      Setting.of(
          "AUDITOR",
          "enforce",
          Formats.oneOf(Auditor.Mode.class),
          "The auditor: `enforce`, `shadow` or `off`");
  public static final Setting<Duration> RATIFY_INTERVAL =
      Setting.of(
          "RATIFY_INTERVAL", "30", Formats::seconds, "Seconds between scheduled runs of ratify");
  public static final Setting<Integer> RATIFY_ABORT_LIMIT =
      Setting.of(
          "RATIFY_ABORT_LIMIT",
          "3",
          Formats.between(1, 500),
          "The aborts in one cycle, resting on absence, that trip ratify's breaker");
  public static final Setting<Duration> KEY_LIFETIME =
      Setting.of(
          "KEY_LIFETIME",
          "2592000",
          Formats::seconds,
          "Seconds that an idempotency key lasts after its write ends (30 days)");
  public static final Setting<Duration> RESULT_LIFETIME =
      Setting.of(
          "RESULT_LIFETIME", "3600", Formats::seconds, "Seconds that a query's result is kept");
  public static final Setting<Duration> EVENT_LIFETIME =
      Setting.of(
          "EVENT_LIFETIME",
          "31536000",
          Formats::seconds,
          "Seconds that an access event is kept (365 days)");
  public static final Setting<Duration> DROP_RETENTION =
      Setting.of(
          "DROP_RETENTION",
          "604800",
          Formats::seconds,
          "Seconds that a dropped table can be restored before it is purged (7 days)");
  public static final Setting<Integer> RESULT_ROWS =
      Setting.of(
          "RESULT_ROWS",
          "2000000",
          Formats.between(1, 1_000_000_000),
          "The most rows in a query's result");
  public static final Setting<Integer> RESULT_MIB =
      Setting.of(
          "RESULT_MIB",
          "256",
          Formats.between(1, 1 << 20),
          "The most MiB of JSON in a query's result");
  public static final Setting<Integer> WORKSPACE_RATE =
      Setting.of(
          "WORKSPACE_RATE",
          "200",
          Formats.between(1, 1_000_000),
          "New statements a second, for each workspace on each worker");
  public static final Setting<Integer> WORKSPACE_QUEUE =
      Setting.of(
          "WORKSPACE_QUEUE",
          "1000",
          Formats.between(1, 1_000_000),
          "Open writes, for each workspace");
  public static final Setting<Integer> WORKSPACE_WRITES =
      Setting.of(
          "WORKSPACE_WRITES",
          "8",
          Formats.between(1, 100),
          "Writes on Spark at once, for each workspace on each worker; more wait");
  public static final Setting<Integer> WORKSPACE_QUERIES =
      Setting.of(
          "WORKSPACE_QUERIES",
          "16",
          Formats.between(1, 1_000),
          "Queries at once, for each workspace on each worker; more are refused as `busy`");
  public static final Setting<Integer> WORKSPACE_REQUESTS =
      Setting.of(
          "WORKSPACE_REQUESTS",
          "500",
          Formats.between(1, 100_000),
          "Open HTTP requests, for each workspace on each worker's API, and as many on its face; more are refused");
  public static final Setting<Integer> WORKSPACE_RESULT_MIB =
      Setting.of(
          "WORKSPACE_RESULT_MIB",
          "1024",
          Formats.between(1, 1 << 30),
          "MiB of stored queries and results, for each workspace; its oldest make room. Twice `JUNCTION_RESULT_MIB` if that is more");
  public static final Setting<Duration> DRAIN_TIME =
      Setting.of(
          "DRAIN_TIME",
          "20",
          Formats::seconds,
          "Seconds that running statements get to finish after SIGTERM");

  public static final Setting<LogFormat> LOG_FORMAT =
      Setting.of(
          "LOG_FORMAT",
          "text",
          Formats.oneOf(LogFormat.class),
          "The log on standard error: `text` or `json`");

  static final List<Setting<?>> ALL =
      List.of(
          ROLES,
          POSTGRES_URL,
          TEMPORAL_ADDRESS,
          TEMPORAL_NAMESPACE,
          TEMPORAL_UI_URL,
          SPARK_URL,
          SPARK_TOKEN,
          SPARK_CA_FILE,
          ENGINE_CLASSPATH_FILE,
          ADMIN_TOKEN,
          HOST,
          API_PORT,
          FACE_PORT,
          FACE_URL,
          AUDITOR,
          RATIFY_INTERVAL,
          RATIFY_ABORT_LIMIT,
          KEY_LIFETIME,
          RESULT_LIFETIME,
          EVENT_LIFETIME,
          DROP_RETENTION,
          RESULT_ROWS,
          RESULT_MIB,
          WORKSPACE_RATE,
          WORKSPACE_QUEUE,
          WORKSPACE_WRITES,
          WORKSPACE_QUERIES,
          WORKSPACE_REQUESTS,
          WORKSPACE_RESULT_MIB,
          DRAIN_TIME,
          LOG_FORMAT);

  /** How the log is written. */
  public enum LogFormat implements Coded {
    TEXT,
    JSON
  }

  private WorkerSettings() {}

  private static Set<WorkerRole> roles(String list) {
    return EnumSet.copyOf(
        Stream.of(list.split(",", -1))
            .map(String::strip)
            .map(Formats.oneOf(WorkerRole.class))
            .toList());
  }
}
