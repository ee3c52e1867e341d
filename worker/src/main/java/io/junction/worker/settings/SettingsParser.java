package io.junction.worker.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import io.junction.contract.Decoding;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Hands the environment and a settings file to picocli, and words its complaints. */
public final class SettingsParser {
  /** The roles that need the setting. Naming none means all. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Required {
    WorkerRole[] value() default {};
  }

  /** The setting is a whole number from 1 to this. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Max {
    int value();
  }

  private static final CommandSpec DECLARED = CommandSpec.forAnnotatedObject(new Settings());

  /** The variables that the command line reads. They may share an environment with a worker. */
  private static final Set<String> FOR_CLIENTS = Set.of("JUNCTION_URL", "JUNCTION_TOKEN");

  private SettingsParser() {}

  /** The environment overrides the file. */
  public static Settings load(Map<String, String> environment, @Nullable Path file) {
    Map<String, String> given = new HashMap<>(file == null ? Map.of() : read(file));
    environment.forEach(
        (key, value) -> {
          // Kubernetes sets such a variable for a Service named junction-api or junction-face.
          if (!(key.endsWith("_PORT") && value.startsWith("tcp://"))) {
            given.put(key, value);
          }
        });
    return parse(given);
  }

  /** Checks every setting and then how they go together, and names all that is wrong. */
  public static Settings parse(Map<String, String> given) {
    Settings settings = new Settings();
    // Any text is a value, even "--" or the name of a setting.
    CommandLine parser =
        Formats.register(new CommandLine(settings))
            .setAllowOptionsAsOptionParameters(true)
            .setEndOfOptionsDelimiter("");
    parser.getCommandSpec().parser().collectErrors(true);
    Stream<String> options =
        given.entrySet().stream()
            .filter(entry -> known(entry.getKey()) && !entry.getValue().isBlank())
            .map(entry -> entry.getKey() + "=" + entry.getValue().strip());
    // picocli applies no defaults if the last argument is wrong, so the delimiter comes last.
    String[] arguments = Stream.concat(options, Stream.of("")).toArray(String[]::new);
    Map<ArgSpec, String> complaints = new HashMap<>();
    for (Exception error : parser.parseArgs(arguments).errors()) {
      // picocli's own message quotes the value.
      String complaint =
          error.getCause() == null ? "it cannot be read" : error.getCause().getMessage();
      complaints.put(((ParameterException) error).getArgSpec(), String.valueOf(complaint));
    }
    boolean rolesKnown =
        !complaints.containsKey(parser.getCommandSpec().findOption("JUNCTION_ROLES"));
    List<String> faults = new ArrayList<>();
    for (OptionSpec option : parser.getCommandSpec().options()) {
      fault(option, complaints.get(option), rolesKnown ? settings.roles : Set.of())
          .ifPresent(fault -> faults.add(option.longestName() + " " + fault + "."));
    }
    if (faults.isEmpty()) {
      faults.addAll(new Combinations(settings).faults());
    }
    if (!faults.isEmpty()) {
      throw new Settings.Invalid(String.join("\n", faults));
    }
    return settings;
  }

  /** The variables that only look like settings. Platforms add such, so they are no fault. */
  public static List<String> unknownVariables(Map<String, String> environment) {
    return environment.keySet().stream()
        .filter(key -> key.startsWith("JUNCTION_") && !known(key) && !FOR_CLIENTS.contains(key))
        .sorted()
        .toList();
  }

  /** Every setting, as a Markdown table. */
  public static String reference() {
    return DECLARED.options().stream()
        .map(
            o ->
                "| `%s` | %s | %s |\n".formatted(o.longestName(), defaultOf(o), o.description()[0]))
        .collect(joining("", "| Setting | Default | Meaning |\n| --- | --- | --- |\n", ""));
  }

  private static Optional<String> fault(
      OptionSpec option, @Nullable String complaint, Set<WorkerRole> roles) {
    Max max = field(option).getAnnotation(Max.class);
    Required required = field(option).getAnnotation(Required.class);
    Object value = option.getValue();
    if (max != null && (complaint != null || (int) value < 1 || (int) value > max.value())) {
      return Optional.of("is not valid: it must be a whole number from 1 to " + max.value());
    } else if (complaint != null) {
      return Optional.of("is not valid: " + complaint);
    }
    boolean needed =
        required != null
            && (required.value().length == 0
                || Stream.of(required.value()).anyMatch(roles::contains));
    return needed && value == null
        ? Optional.of("is not set. " + option.description()[0])
        : Optional.empty();
  }

  private static String defaultOf(OptionSpec option) {
    Required required = field(option).getAnnotation(Required.class);
    if (required == null) {
      Object value = option.defaultValue() != null ? option.defaultValue() : option.initialValue();
      return value == null ? "none" : "`" + Formats.text(value) + "`";
    }
    String roles =
        Stream.of(required.value())
            .map(r -> "`" + r.code() + "`")
            .collect(joining(", "))
            .replaceFirst(", (?=[^,]+$)", " and ");
    return roles.isEmpty() ? "required" : "required for " + roles;
  }

  private static Field field(OptionSpec option) {
    return (Field) option.userObject();
  }

  private static boolean known(String key) {
    return DECLARED.optionsMap().containsKey(key);
  }

  private static Map<String, String> read(Path file) {
    Properties properties = new Properties();
    try (InputStream bytes = Files.newInputStream(file)) {
      // A backslash is an ordinary character here, as in the environment.
      properties.load(
          new StringReader(IOUtils.toString(Decoding.file(bytes, UTF_8)).replace("\\", "\\\\")));
    } catch (IOException e) {
      throw new Settings.Invalid(
          "The settings file " + file + " cannot be read as UTF-8 lines of KEY=value: " + e);
    }
    for (String key : properties.stringPropertyNames()) {
      if (!known(key)) {
        throw new Settings.Invalid(
            key + " in " + file + " is not a setting. `junction worker --help` lists them.");
      }
    }
    return Maps.fromProperties(properties);
  }
}
