package io.junction.contract;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Ledger entries, newest first.
 *
 * @param next the path of the next page, or null on the last
 */
public record StatementPage(List<Statement> statements, @Nullable String next) {}
