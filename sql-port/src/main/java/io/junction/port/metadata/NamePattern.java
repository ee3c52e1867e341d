package io.junction.port.metadata;

import io.junction.contract.JunctionException;
import io.junction.ledger.index.Names;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** JDBC's pattern for names: {@code %}, {@code _}, and a backslash before either as itself. */
final class NamePattern {
  private static final int MAX_LENGTH = 1_000;
  private static final int ANY_TEXT = -1;
  private static final int ANY_CHARACTER = -2;

  private final int[] pattern;

  /** Null and the empty pattern match every name. Letter case does not count. */
  NamePattern(@Nullable String text) {
    if (text != null && text.length() > MAX_LENGTH) {
      throw JunctionException.invalid("A name pattern has at most " + MAX_LENGTH + " characters.");
    }
    int[] given = Names.key(text == null || text.isEmpty() ? "%" : text).codePoints().toArray();
    IntStream.Builder parts = IntStream.builder();
    boolean escaped = false;
    for (int c : given) {
      if (escaped || c != '\\') {
        parts.add(!escaped && c == '%' ? ANY_TEXT : !escaped && c == '_' ? ANY_CHARACTER : c);
      }
      escaped = !escaped && c == '\\';
    }
    pattern = parts.build().toArray();
  }

  /** For the arguments that JDBC takes as names, not as patterns. */
  static NamePattern exactly(@Nullable String name) {
    return new NamePattern(name == null ? null : name.replaceAll("[\\\\%_]", "\\\\$0"));
  }

  /** Goes back only to the last {@code %}, where a regular expression could take for ever. */
  boolean matches(String name) {
    int[] text = Names.key(name).codePoints().toArray();
    int p = 0;
    int t = 0;
    int afterAny = -1;
    int retry = 0;
    while (t < text.length) {
      if (p < pattern.length && pattern[p] == ANY_TEXT) {
        afterAny = ++p;
        retry = t;
      } else if (p < pattern.length && (pattern[p] == ANY_CHARACTER || pattern[p] == text[t])) {
        p++;
        t++;
      } else if (afterAny >= 0) {
        p = afterAny;
        t = ++retry;
      } else {
        return false;
      }
    }
    return Arrays.stream(pattern, p, pattern.length).allMatch(part -> part == ANY_TEXT);
  }
}
