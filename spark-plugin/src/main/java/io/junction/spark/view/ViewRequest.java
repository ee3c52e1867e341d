package io.junction.spark.view;

import java.util.List;
import java.util.Map;

/**
 * The temporary views that a worker asks {@link ViewPlugin} to make before a statement, as JSON in
 * a Spark Connect extension. It needs none of Spark's classes.
 *
 * @param views each after those that it uses
 * @param listed the names of views that the statement only lists
 * @param values VALUES clauses with the same types, whose rows together become {@link #VALUES}
 */
public record ViewRequest(List<View> views, List<String> listed, List<String> values) {
  public static final String TYPE = "junction/temporary-views";

  /** No table or view can have this name. */
  public static final String VALUES = "`values+`";

  /**
   * One view.
   *
   * @param columns new names for the query's columns, or none
   * @param settings those under which the query is analyzed
   * @param uses the only temporary views that the query may see
   */
  public record View(
      String name,
      String query,
      List<String> columns,
      String catalog,
      String schema,
      Map<String, String> settings,
      List<String> uses) {}

  public boolean asksNothing() {
    return views.isEmpty() && listed.isEmpty() && values.isEmpty();
  }
}
