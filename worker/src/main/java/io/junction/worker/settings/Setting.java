package io.junction.worker.settings;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One setting, declared once.
 *
 * @param key the environment variable, and the key in a settings file
 * @param fallback the default as it would be written; null if the setting is required, and empty if
 *     it may be left out
 */
public record Setting<T>(
    String key, @Nullable String fallback, Function<String, T> parser, String description) {}
