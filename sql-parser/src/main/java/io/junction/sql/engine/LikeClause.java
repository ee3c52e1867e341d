package io.junction.sql.engine;

import io.junction.sql.facts.Name;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;

/**
 * Respells {@code CREATE TABLE t LIKE s} as an option that the plugin carries out. Spark's own form
 * takes no catalog in its names, and runs only on the session catalog.
 */
final class LikeClause {
  static final String OPTION = "junction.like";

  private static final Pattern NAME_PART = Pattern.compile("(?s)\\w+|`.+`");

  private final List<Token> tokens;
  private int next;

  private LikeClause(List<Token> all) {
    tokens = all.stream().filter(token -> token.getChannel() == Token.DEFAULT_CHANNEL).toList();
  }

  /** Empty for any other statement. */
  static Optional<String> respelled(String sql, CheckedTokens tokens) {
    int first = tokens.LA(1);
    return first == SqlBaseLexer.CREATE || first == SqlBaseLexer.EXPLAIN
        ? new LikeClause(tokens.getTokens()).respelled(sql)
        : Optional.empty();
  }

  /** The table that the option's value names. The plugin reads it with the same function. */
  static Name source(String value) {
    return NameChecks.table(UnresolvedAttribute.parseAttributeName(value));
  }

  private Optional<String> respelled(String sql) {
    if (take(SqlBaseLexer.EXPLAIN) && type(0) != SqlBaseLexer.CREATE) {
      next++; // Its mode.
    }
    if (!take(SqlBaseLexer.CREATE) || !take(SqlBaseLexer.TABLE)) {
      return Optional.empty();
    }
    if (type(0) == SqlBaseLexer.IF && type(1) == SqlBaseLexer.NOT) {
      next += 3;
    }
    if (!takeName() || !take(SqlBaseLexer.LIKE)) {
      return Optional.empty();
    }
    int like = next - 1;
    if (!takeName()) {
      return Optional.empty();
    }
    String source = text(like + 1, next, "").replace("\\", "\\\\").replace("'", "\\'");
    // The grammar wants USING before the options.
    int using = next;
    if (take(SqlBaseLexer.USING) && !takeName()) {
      return Optional.empty();
    }
    return Optional.of(
        sql.substring(0, sql.offsetByCodePoints(0, tokens.get(like).getStartIndex()))
            + text(using, next, " ")
            + " OPTIONS ('%s' = '%s')".formatted(OPTION, source)
            + sql.substring(sql.offsetByCodePoints(0, tokens.get(next - 1).getStopIndex() + 1)));
  }

  private boolean takeName() {
    do {
      if (type(0) == Token.EOF || !NAME_PART.matcher(tokens.get(next++).getText()).matches()) {
        return false;
      }
    } while (take(SqlBaseLexer.DOT));
    return true;
  }

  private boolean take(int type) {
    boolean found = type(0) == type;
    if (found) {
      next++;
    }
    return found;
  }

  private int type(int ahead) {
    return next + ahead < tokens.size() ? tokens.get(next + ahead).getType() : Token.EOF;
  }

  private String text(int from, int to, String gap) {
    return tokens.subList(from, to).stream().map(Token::getText).collect(Collectors.joining(gap));
  }
}
