package io.junction.service.connection;

import io.junction.contract.IdempotencyKeys;
import io.junction.contract.JunctionException;
import io.junction.engine.QueryEngine;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the idempotency key that a statement gives in a comment. */
final class KeyComments {
  private static final Pattern MENTION = Pattern.compile("(?i)junction\\.key");
  private static final Pattern MEANT = Pattern.compile("(?i)(/\\*|--)\\s*+junction\\.key");
  private static final Pattern KEY = Pattern.compile("(?is)/\\*\\s*+junction\\.key\\s*+=(.*)\\*/");

  private KeyComments() {}

  /** Refuses a comment that was meant as a key and is none, since a resend would land again. */
  static Optional<String> keyOf(String sql, QueryEngine engine) {
    if (!MENTION.matcher(sql).find()) {
      return Optional.empty();
    }
    List<String> keys =
        engine.comments(sql).stream()
            .filter(comment -> MEANT.matcher(comment).lookingAt())
            .map(KeyComments::keyIn)
            .distinct()
            .toList();
    if (keys.size() > 1) {
      throw JunctionException.invalid(
          "The statement has " + keys.size() + " junction.key comments that differ. Give it one.");
    }
    return keys.stream().findAny();
  }

  private static String keyIn(String comment) {
    Matcher key = KEY.matcher(comment);
    if (!key.matches()) {
      throw JunctionException.invalid("Write a key as /* junction.key=order-4711 */.");
    }
    return IdempotencyKeys.check(key.group(1).strip());
  }
}
