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
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The worker's settings: environment variables, over those of a properties file. */
public final class Settings {
  private static final List<Setting<?>> ALL = new ArrayList<>();

  public static final Setting<PostgresAddress> POSTGRES_URL =
      declare(
          "POSTGRES_URL",
          null,
          PostgresAddress::parse,
          "The ledger's database, as `postgresql://user:password@host:port/database`");
  public static final Setting<String> TEMPORAL_ADDRESS =
      declare("TEMPORAL_ADDRESS", "127.0.0.1:7233", s -> s, "Temporal's `host:port`");
  public static final Setting<String> TEMPORAL_NAMESPACE =
      declare(
          "TEMPORAL_NAMESPACE",
          "default",
          s -> s,
          "The Temporal namespace; one deployment to a namespace");
  public static final Setting<String> SPARK_URL =
      declare(
          "SPARK_URL",
          null,
          s -> startingWith(s, "sc://"),
          "Spark Connect, as `sc://host:port/;token=…`");
  public static final Setting<String> ENGINE_CLASSPATH_FILE =
      declare(
          "ENGINE_CLASSPATH_FILE",
          null,
          Settings::contents,
          "A file that holds the class path of Spark's parser; `./junction worker` sets it");

  public static final Setting<Secret> ADMIN_TOKEN =
      declare("ADMIN_TOKEN", null, Secret::new, "The admin's token");
  public static final Setting<String> HOST =
      declare("HOST", "127.0.0.1", s -> s, "The address that the API and the face listen on");
  public static final Setting<Integer> API_PORT =
      declare("API_PORT", "8080", between(1, 65535), "The HTTP API's port");
  public static final Setting<Integer> FACE_PORT =
      declare("FACE_PORT", "8181", between(1, 65535), "The face's port");
  public static final Setting<String> FACE_URL =
      declare(
          "FACE_URL",
          "",
          s -> startingWith(s, "http"),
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

  static {
    LakeSettings.declareAll();
  }

  /** Settings that are wrong, each named with its fault. */
  public static final class Invalid extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Invalid(String message) {
      super(message);
    }
  }

  private final Map<String, String> given;

  /** Checks every setting, so that a worker never starts on a wrong one. */
  public Settings(Map<String, String> given) {
    this.given = Map.copyOf(given);
    List<String> faults = new ArrayList<>();
    for (Setting<?> setting : ALL) {
      try {
        if (find(setting).isEmpty() && setting.fallback() == null) {
          faults.add(setting.key() + " is not set. " + setting.description() + ".");
        }
      } catch (IllegalArgumentException e) {
        faults.add(setting.key() + " is not valid: " + e.getMessage() + ".");
      }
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
        if (ALL.stream().noneMatch(setting -> setting.key().equals(key))) {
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

  /** Every setting, as a Markdown table. */
  public static String reference() {
    return ALL.stream()
        .map(
            s ->
                "| `"
                    + s.key()
                    + "` | "
                    + (s.fallback() == null
                        ? "required"
                        : s.fallback().isEmpty() ? "none" : "`" + s.fallback() + "`")
                    + " | "
                    + s.description()
                    + " |\n")
        .collect(joining("", "| Setting | Default | Meaning |\n| --- | --- | --- |\n", ""));
  }

  static <T> Setting<T> declare(
      String name, @Nullable String fallback, Function<String, T> parser, String description) {
    Setting<T> setting = new Setting<>("JUNCTION_" + name, fallback, parser, description);
    ALL.add(setting);
    return setting;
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

  private static String contents(String file) {
    try {
      return Files.readString(Path.of(file)).strip();
    } catch (IOException e) {
      throw new IllegalArgumentException("the file cannot be read (" + e + ")", e);
    }
  }
}
