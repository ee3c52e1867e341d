package io.junction.sql.facts;

import java.util.List;

/** A name as it was written: its parts unquoted, in their own letter case. */
public record Name(List<String> parts) {
  public Name {
    parts = List.copyOf(parts);
  }

  public static Name of(String... parts) {
    return new Name(List.of(parts));
  }

  @Override
  public String toString() {
    return String.join(".", parts);
  }
}
