package io.junction.service.gate;

import io.junction.contract.JunctionException;
import io.junction.ledger.index.Names;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The LIKE of a SHOW: choices between {@code |}, in which {@code *} stands for any text. It is not
 * made a regular expression, which could take hours to fail.
 *
 * @param choices each cut at its stars
 */
record NamePattern(List<List<String>> choices) {
  private static final int MAX_LENGTH = 10_000;

  static NamePattern of(@Nullable String pattern) {
    String text = pattern == null ? "*" : pattern.strip();
    if (text.length() > MAX_LENGTH) {
      throw JunctionException.invalid("A pattern has at most " + MAX_LENGTH + " characters.");
    }
    return new NamePattern(
        Stream.of(Names.key(text).split("\\|", -1))
            .map(choice -> List.of(choice.split("\\*", -1)))
            .toList());
  }

  boolean matches(String name) {
    String key = Names.key(name);
    return choices.stream().anyMatch(pieces -> matches(pieces, key));
  }

  private static boolean matches(List<String> pieces, String name) {
    String first = pieces.get(0);
    if (pieces.size() == 1 || !name.startsWith(first)) {
      return name.equals(first) && pieces.size() == 1;
    }
    int at = first.length();
    for (String piece : pieces.subList(1, pieces.size() - 1)) {
      at = name.indexOf(piece, at);
      if (at < 0) {
        return false;
      }
      at += piece.length();
    }
    return name.substring(at).endsWith(pieces.get(pieces.size() - 1));
  }
}
