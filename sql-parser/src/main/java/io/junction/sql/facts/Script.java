package io.junction.sql.facts;

import java.util.List;

/**
 * A text cut into its statements.
 *
 * @param statements at least one, each as written, without its semicolon and the space around it
 * @param starts where each begins in the text
 * @param explicit whether they stood in {@code BEGIN … COMMIT} or {@code BEGIN ATOMIC … END}, which
 *     is not among them
 */
public record Script(List<String> statements, List<Place> starts, boolean explicit) {
  public Script {
    statements = List.copyOf(statements);
    starts = List.copyOf(starts);
  }
}
