package io.junction.worker.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.junction.contract.Decoding;
import io.junction.ledger.access.Secret;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The worker's settings: environment variables, over those of a properties file. */
public final class Settings {
  private static final List<Setting<?>> ALL =
      Stream.of(WorkerSettings.ALL, LakeSettings.ALL, TemporalSettings.ALL, JwtSettings.ALL)
          .flatMap(List::stream)
          .toList();

  /** The variables that the command line reads. They may share an environment with a worker. */
  private static final Set<String> FOR_CLIENTS = Set.of("JUNCTION_URL", "JUNCTION_TOKEN");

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
      try (InputStream bytes = Files.newInputStream(file)) {
        // A backslash is an ordinary character here, as in the environment.
        properties.load(
            new StringReader(IOUtils.toString(Decoding.file(bytes, UTF_8)).replace("\\", "\\\\")));
      } catch (IOException e) {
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
    environment.forEach(
        (key, value) -> {
          // Kubernetes sets such a variable for a Service named junction-api or junction-face.
          if (!(key.endsWith("_PORT") && value.startsWith("tcp://"))) {
            given.put(key, value);
          }
        });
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
    return get(WorkerSettings.ROLES).contains(role);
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
    List<String> secrets = new ArrayList<>(List.of(get(WorkerSettings.POSTGRES_URL).password()));
    for (Setting<?> setting : ALL) {
      if (find(setting).orElse(null) instanceof Secret secret) {
        secrets.add(secret.text());
      }
    }
    find(WorkerSettings.SPARK_URL).stream()
        .flatMap(url -> Pattern.compile(";token=([^;]+)").matcher(url).results())
        .forEach(token -> secrets.add(token.group(1)));
    return secrets;
  }

  /** The fault of a setting that is given without another that it needs. */
  List<String> needs(Setting<?> setting, Setting<?> needed) {
    return has(setting) && !has(needed)
        ? List.of(needed.key() + " is not set, and " + setting.key() + " needs it.")
        : List.of();
  }

  /** The faults of settings that must be given all or not at all. */
  List<String> together(Setting<?>... group) {
    return Stream.of(group)
        .filter(this::has)
        .limit(1)
        .flatMap(present -> Stream.of(group).flatMap(other -> needs(present, other).stream()))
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
}
