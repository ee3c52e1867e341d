package io.junction.ledger.operation;

import org.jspecify.annotations.Nullable;

/**
 * What an intent does to the head of main.
 *
 * @param from -1 for a table with no snapshot
 * @param schemaFrom the current schema before it, if it sets another
 */
public record Move(long from, long to, @Nullable Integer schemaFrom) {}
