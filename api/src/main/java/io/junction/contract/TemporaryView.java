package io.junction.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A view that only one connection or script has. It is text, which the gate checks at each use.
 *
 * @param text its query
 * @param columns the names that its definition gives to the query's columns, or none
 * @param namespace in which the text's names are looked up; null for the workspace's default
 * @param settings those of the {@link SqlContext} in which it was defined
 * @param uses the temporary views that the text named when it was defined
 */
public record TemporaryView(
    String name,
    String text,
    List<String> columns,
    @Nullable String namespace,
    SortedMap<String, String> settings,
    List<String> uses) {
  public TemporaryView {
    columns = List.copyOf(columns);
    settings = Collections.unmodifiableSortedMap(new TreeMap<>(settings));
    uses = List.copyOf(uses);
  }

  public boolean hasName(String other) {
    return name.toLowerCase(Locale.ROOT).equals(other.toLowerCase(Locale.ROOT));
  }

  /** What it counts towards a request's size. */
  public long bytes() {
    return (name + text + String.join("", columns)).getBytes(UTF_8).length;
  }
}
