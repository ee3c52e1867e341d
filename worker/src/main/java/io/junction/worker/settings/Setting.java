package io.junction.worker.settings;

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
    Set<WorkerRole> neededBy) {}
