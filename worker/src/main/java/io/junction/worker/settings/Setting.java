package io.junction.worker.settings;

import java.util.EnumSet;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One setting, declared once.
 *
 * @param key the environment variable, and the key in a settings file
 * @param fallback the default as it would be written; null if the setting is required, and empty if
 *     it may be left out
 * @param neededBy the roles for which it is required, if it is
 */
public record Setting<T>(
    String key,
    @Nullable String fallback,
    Function<String, T> parser,
    String description,
    Set<WorkerRole> neededBy) {

  static <T> Setting<T> of(
      String name, @Nullable String fallback, Function<String, T> parser, String description) {
    return new Setting<>(
        "JUNCTION_" + name, fallback, parser, description, EnumSet.allOf(WorkerRole.class));
  }

  /** A setting that these roles require, and the others do without. */
  static <T> Setting<T> requiredFor(
      Set<WorkerRole> roles, String name, Function<String, T> parser, String description) {
    return new Setting<>("JUNCTION_" + name, null, parser, description, roles);
  }
}
