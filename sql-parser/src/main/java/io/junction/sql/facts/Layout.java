package io.junction.sql.facts;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Where a parsed text has its markers and names. Offsets count chars, and an end is exclusive.
 *
 * @param markers in the text's order
 * @param lists those that have a marker as one of their items
 * @param names where each table or schema is first named, by its {@link #key}
 */
public record Layout(List<Marker> markers, List<ValueList> lists, Map<String, Place> names) {
  /**
   * A parameter marker.
   *
   * @param name for a {@code ?}, its {@link FactReader#positionalName}
   * @param item whether it is a whole item of a {@link ValueList}
   */
  public record Marker(int start, int end, String name, boolean item) {}

  /**
   * A condition {@code x IN (…)} or {@code x LIKE ANY (…)}, or one of their relatives.
   *
   * @param whenEmpty its value if it has no items
   * @param items where each starts
   */
  public record ValueList(
      int start, int end, boolean whenEmpty, List<Integer> items, List<Integer> commas) {}

  /** The same for every way to write a dotted name. */
  public static String key(String name) {
    return name.replace("`", "").toLowerCase(Locale.ROOT);
  }
}
