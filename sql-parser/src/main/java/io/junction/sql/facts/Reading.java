package io.junction.sql.facts;

import org.jspecify.annotations.Nullable;

/**
 * What one parse tells of a text.
 *
 * @param respelled the text that was parsed, unless that is the user's own
 * @param layout that of the text that was parsed
 */
public record Reading(Facts facts, @Nullable String respelled, Layout layout) {}
