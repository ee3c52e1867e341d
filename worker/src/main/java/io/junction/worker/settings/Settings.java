package io.junction.worker.settings;

import static java.util.stream.Collectors.joining;

import io.junction.activities.gate.DeleteGuard;
import io.junction.catalog.audit.Auditor;
import io.junction.contract.Coded;
import io.junction.ledger.access.Secret;
import io.junction.ledger.db.PostgresAddress;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The worker's settings: environment variables, over those of a properties file. */
public final class Settings {
  private static final List<Setting<?>> ALL = new ArrayList<>();

  /** The variables that the command line reads. They may share an environment with a worker. */
  private static final Set<String> FOR_CLIENTS = Set.of("JUNCTION_URL", "JUNCTION_TOKEN");

  public static final Setting<Set<WorkerRole>> ROLES =
      declare(
          "ROLES",
          "api,face,workflows",
          Settings::roles,
          "What this worker does: any of `api`, `face` and `workflows`");
  public static final Setting<PostgresAddress> POSTGRES_URL =
      declare(
          "POSTGRES_URL",
          null,
          PostgresAddress::parse,
          "The ledger's database, as `postgresql://user:password@host:port/database`");
  public static final Setting<String> TEMPORAL_ADDRESS =
      declare("TEMPORAL_ADDRESS", "127.0.0.1:7233", Formats::target, "Temporal's `host:port`");
  public static final Setting<String> TEMPORAL_NAMESPACE =
      declare(
          "TEMPORAL_NAMESPACE",
          "default",
          s -> s,
          "The Temporal namespace; one deployment to a namespace");
  public static final Setting<String> TEMPORAL_UI_URL =
      declare(
          "TEMPORAL_UI_URL",
          "",
          s -> Formats.url(s, "https://host:port", "http", "https").toString(),
          "The Temporal UI as a browser reaches it; the console links each write to its run there");
  public static final Setting<String> SPARK_URL =
      declareFor(
          WorkerRole.onSpark(),
          "SPARK_URL",
          s -> Formats.url(s, "sc://host:port", "sc").toString(),
          "Spark Connect, as `sc://host:port`, or `sc://host:port/;use_ssl=true` for TLS");
  public static final Setting<Secret> SPARK_TOKEN =
      declare(
          "SPARK_TOKEN",
          "",
          Formats::token,
          "Spark Connect's token, unless the URL has `;token=…`. It implies TLS for every host but `localhost`");
  public static final Setting<Path> SPARK_CA_FILE =
      declare(
          "SPARK_CA_FILE",
          "",
          Formats::certificates,
          "The certificates, in PEM, that vouch for Spark Connect; without it, those that the JVM trusts");
  public static final Setting<String> ENGINE_CLASSPATH_FILE =
      declareFor(
          WorkerRole.onSpark(),
          "ENGINE_CLASSPATH_FILE",
          Formats::classPath,
          "A file that holds the class path of Spark's parser; `./junction worker` sets it");

  public static final Setting<Secret> ADMIN_TOKEN =
      declareFor(EnumSet.of(WorkerRole.API), "ADMIN_TOKEN", Formats::token, "The admin's token");
  public static final Setting<String> HOST =
      declare("HOST", "127.0.0.1", s -> s, "The address that the API and the face listen on");
  public static final Setting<Integer> API_PORT =
      declare(
          "API_PORT",
          "8080",
          between(1, 65535),
          "The HTTP API's port. Without the role `api` it serves only `/health`, `/ready` and `/metrics`");
  public static final Setting<Integer> FACE_PORT =
      declare("FACE_PORT", "8181", between(1, 65535), "The face's port");
  public static final Setting<String> FACE_URL =
      declare(
          "FACE_URL",
          "",
          s -> Formats.url(s, "http://host:port", "http", "https").toString(),
          "Where Spark reaches the face; without it, this worker's host and port");
  public static final Setting<DeleteGuard.Mode> DELETE_GUARD =
      declare(
          "DELETE_GUARD",
          "fix",
          oneOf(DeleteGuard.Mode.class),
          "The DELETE guard: `fix`, `reject`, `warn` or `off`");
  public static final Setting<Auditor.Mode> AUDITOR =
      declare(
          "AUDITOR",
          "enforce",
          oneOf(Auditor.Mode.class),
          "The auditor: `enforce`, `shadow` or `off`");
  public static final Setting<Duration> RATIFY_INTERVAL =
      declare(
          "RATIFY_INTERVAL", "30", Settings::seconds, "Seconds between scheduled runs of ratify");
  public static final Setting<Integer> RATIFY_ABORT_LIMIT =
      declare(
          "RATIFY_ABORT_LIMIT",
          "3",
          between(1, 500),
          "The aborts in one cycle, resting on absence, that trip ratify's breaker");
  public static final Setting<Duration> KEY_LIFETIME =
      declare(
          "KEY_LIFETIME",
          "2592000",
          Settings::seconds,
          "Seconds that an idempotency key lasts after its write ends (30 days)");
  public static final Setting<Duration> RESULT_LIFETIME =
      declare(
          "RESULT_LIFETIME", "3600", Settings::seconds, "Seconds that a query's result is kept");
  public static final Setting<Duration> EVENT_LIFETIME =
      declare(
          "EVENT_LIFETIME",
          "31536000",
          Settings::seconds,
          "Seconds that an access event is kept (365 days)");
  public static final Setting<Duration> DROP_RETENTION =
      declare(
          "DROP_RETENTION",
          "604800",
          Settings::seconds,
          "Seconds that a dropped table can be restored before it is purged (7 days)");
  public static final Setting<Integer> RESULT_ROWS =
      declare(
          "RESULT_ROWS", "2000000", between(1, 1_000_000_000), "The most rows in a query's result");
  public static final Setting<Integer> RESULT_MIB =
      declare("RESULT_MIB", "256", between(1, 1 << 20), "The most MiB of JSON in a query's result");
  public static final Setting<Integer> WORKSPACE_RATE =
      declare(
          "WORKSPACE_RATE",
          "200",
          between(1, 1_000_000),
          "New statements a second, for each workspace on each worker");
  public static final Setting<Integer> WORKSPACE_QUEUE =
      declare("WORKSPACE_QUEUE", "1000", between(1, 1_000_000), "Open writes, for each workspace");
  public static final Setting<Integer> WORKSPACE_WRITES =
      declare(
          "WORKSPACE_WRITES",
          "8",
          between(1, 100),
          "Writes on Spark at once, for each workspace on each worker; more wait");
  public static final Setting<Integer> WORKSPACE_QUERIES =
      declare(
          "WORKSPACE_QUERIES",
          "16",
          between(1, 1_000),
          "Queries at once, for each workspace on each worker; more are refused as `busy`");
  public static final Setting<Duration> DRAIN_TIME =
      declare(
          "DRAIN_TIME",
          "20",
          Settings::seconds,
          "Seconds that running statements get to finish after SIGTERM");

  public static final Setting<LogFormat> LOG_FORMAT =
      declare(
          "LOG_FORMAT",
          "text",
          oneOf(LogFormat.class),
          "The log on standard error: `text` or `json`");

  static {
    LakeSettings.declareAll();
    TemporalSettings.declareAll();
    JwtSettings.declareAll();
  }

  /** How the log is written. */
  public enum LogFormat implements Coded {
    TEXT,
    JSON
  }

  /** Settings that are wrong, each named with its fault. */
  public static final class Invalid extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Invalid(String message) {
      super(message);
    }
  }

  private final Map<String, String> given;

  /**
   * Checks every setting and then how they go together, so that a worker never starts on a wrong
   * one.
   */
  public Settings(Map<String, String> given) {
    this.given = Map.copyOf(given);
    List<String> faults = new ArrayList<>();
    for (Setting<?> setting : ALL) {
      try {
        if (!has(setting) && required(setting)) {
          faults.add(setting.key() + " is not set. " + setting.description() + ".");
        }
      } catch (IllegalArgumentException e) {
        faults.add(setting.key() + " is not valid: " + e.getMessage() + ".");
      }
    }
    if (faults.isEmpty()) {
      faults.addAll(Reachability.faults(this));
      faults.addAll(TemporalSettings.faults(this));
      faults.addAll(JwtSettings.faults(this));
      faults.addAll(LakeSettings.faults(this));
    }
    if (!faults.isEmpty()) {
      throw new Invalid(String.join("\n", faults));
    }
  }

  public static Settings load(Map<String, String> environment, @Nullable Path file) {
    Map<String, String> given = new HashMap<>();
    if (file != null) {
      Properties properties = new Properties();
      try {
        properties.load(new StringReader(Files.readString(file).replace("\uFEFF", "")));
      } catch (IOException | IllegalArgumentException e) {
        throw new Invalid(
            "The settings file " + file + " cannot be read as UTF-8 lines of KEY=value: " + e);
      }
      for (String key : properties.stringPropertyNames()) {
        if (!known(key)) {
          throw new Invalid(
              key + " in " + file + " is not a setting. `junction worker --help` lists them.");
        }
        given.put(key, properties.getProperty(key));
      }
    }
    given.putAll(environment);
    return new Settings(given);
  }

  public <T> T get(Setting<T> setting) {
    return find(setting).orElseThrow();
  }

  public <T> Optional<T> find(Setting<T> setting) {
    return Stream.of(given.get(setting.key()), setting.fallback())
        .filter(text -> text != null && !text.isBlank())
        .findFirst()
        .map(String::strip)
        .map(setting.parser());
  }

  public boolean has(Setting<?> setting) {
    return find(setting).isPresent();
  }

  public boolean plays(WorkerRole role) {
    return get(ROLES).contains(role);
  }

  public boolean runsStatements() {
    return WorkerRole.onSpark().stream().anyMatch(this::plays);
  }

  /**
   * The variables that look like settings and are none. Platforms add such, so they are no fault.
   */
  public List<String> strangers() {
    return given.keySet().stream()
        .filter(key -> key.startsWith("JUNCTION_") && !known(key) && !FOR_CLIENTS.contains(key))
        .sorted()
        .toList();
  }

  /** The texts that must never reach the log. */
  public List<String> secrets() {
    List<String> secrets = new ArrayList<>(List.of(get(POSTGRES_URL).password()));
    for (Setting<?> setting : ALL) {
      if (find(setting).orElse(null) instanceof Secret secret) {
        secrets.add(secret.text());
      }
    }
    find(SPARK_URL).stream()
        .flatMap(url -> Pattern.compile(";token=([^;]+)").matcher(url).results())
        .forEach(token -> secrets.add(token.group(1)));
    return secrets;
  }

  /** The faults of settings that must be given all or not at all. */
  List<String> together(Setting<?>... group) {
    return Stream.of(group)
        .filter(this::has)
        .limit(1)
        .flatMap(
            present ->
                Stream.of(group)
                    .filter(other -> !has(other))
                    .map(
                        missing ->
                            missing.key() + " is not set, and " + present.key() + " needs it."))
        .toList();
  }

  /** With roles that cannot be read, only what every role needs is known to be required. */
  private boolean required(Setting<?> setting) {
    if (setting.fallback() != null) {
      return false;
    }
    try {
      return setting.neededBy().stream().anyMatch(this::plays);
    } catch (IllegalArgumentException e) {
      return setting.neededBy().size() == WorkerRole.values().length;
    }
  }

  private static boolean known(String key) {
    return ALL.stream().anyMatch(setting -> setting.key().equals(key));
  }

  /** Every setting, as a Markdown table. */
  public static String reference() {
    return ALL.stream()
        .map(s -> "| `%s` | %s | %s |\n".formatted(s.key(), fallback(s), s.description()))
        .collect(joining("", "| Setting | Default | Meaning |\n| --- | --- | --- |\n", ""));
  }

  private static String fallback(Setting<?> setting) {
    String fallback = setting.fallback();
    if (fallback != null) {
      return fallback.isEmpty() ? "none" : "`" + fallback + "`";
    }
    return setting.neededBy().size() == WorkerRole.values().length
        ? "required"
        : setting.neededBy().stream()
            .map(role -> "`" + role.code() + "`")
            .collect(joining(" and ", "required for ", ""));
  }

  static <T> Setting<T> declare(
      String name, @Nullable String fallback, Function<String, T> parser, String description) {
    return add(
        new Setting<>(
            "JUNCTION_" + name, fallback, parser, description, EnumSet.allOf(WorkerRole.class)));
  }

  /** A setting that these roles require, and the others do without. */
  private static <T> Setting<T> declareFor(
      Set<WorkerRole> roles, String name, Function<String, T> parser, String description) {
    return add(new Setting<>("JUNCTION_" + name, null, parser, description, roles));
  }

  private static <T> Setting<T> add(Setting<T> setting) {
    ALL.add(setting);
    return setting;
  }

  private static Set<WorkerRole> roles(String list) {
    return EnumSet.copyOf(
        Stream.of(list.split(",", -1)).map(String::strip).map(oneOf(WorkerRole.class)).toList());
  }

  static Function<String, Integer> between(int least, int most) {
    return text -> {
      if (!text.matches("[0-9]{1,10}")
          || Long.parseLong(text) < least
          || Long.parseLong(text) > most) {
        throw new IllegalArgumentException(
            "it must be a whole number from " + least + " to " + most);
      }
      return Integer.parseInt(text);
    };
  }

  static Duration seconds(String text) {
    return Duration.ofSeconds(between(1, Integer.MAX_VALUE).apply(text));
  }

  private static <E extends Enum<E> & Coded> Function<String, E> oneOf(Class<E> type) {
    return text ->
        Coded.parse(type, text.toLowerCase(Locale.ROOT))
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "it must be one of "
                            + Stream.of(type.getEnumConstants()).map(e -> e.code()).toList()));
  }

  static String startingWith(String text, String prefix) {
    if (!text.startsWith(prefix)) {
      throw new IllegalArgumentException("it must start with " + prefix);
    }
    return text;
  }
}
