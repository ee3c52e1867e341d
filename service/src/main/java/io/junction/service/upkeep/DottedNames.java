package io.junction.service.upkeep;

import static java.util.stream.Collectors.joining;

import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Names as the census lists them and adopt takes them. Unlike Junction's own, an upstream name may
 * have a dot or a backtick in a part, which is then quoted.
 */
final class DottedNames {
  private DottedNames() {}

  static String format(TableIdentifier table) {
    return Stream.concat(Stream.of(table.namespace().levels()), Stream.of(table.name()))
        .map(DottedNames::quoted)
        .collect(joining("."));
  }

  static String quoted(String part) {
    return part.contains(".") || part.contains("`") ? "`" + part.replace("`", "``") + "`" : part;
  }

  /** Reads what {@link #format} writes. */
  static TableIdentifier parse(String name) {
    List<String> parts = parts(name);
    if (parts.size() < 2) {
      throw JunctionException.invalid(
          "An upstream name is namespace.table, as the census lists it.");
    }
    return TableIdentifier.of(parts.toArray(String[]::new));
  }

  static Namespace namespace(String name) {
    return Namespace.of(parts(name).toArray(String[]::new));
  }

  static List<String> parts(String name) {
    List<String> parts = new ArrayList<>();
    StringBuilder part = new StringBuilder();
    boolean quoted = false;
    char previous = 0;
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (c == '`') {
        quoted = !quoted;
        if (quoted && previous == '`') {
          part.append(c);
        }
      } else if (c == '.' && !quoted) {
        parts.add(part.toString());
        part.setLength(0);
      } else {
        part.append(c);
      }
      previous = c;
    }
    parts.add(part.toString());
    if (quoted || parts.contains("") || !Text.oneLine(name).equals(name)) {
      throw JunctionException.invalid(
          "The name \"%s\" has an empty part, an open backtick or a control character."
              .formatted(Text.shorten(Text.oneLine(name), 200)));
    }
    return parts;
  }
}
