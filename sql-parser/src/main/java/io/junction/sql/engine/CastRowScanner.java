package io.junction.sql.engine;

import io.junction.sql.facts.CastRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;

/**
 * Recognizes {@link CastRows} by their tokens, and keeps none. It proves that each row is the first
 * one with other literals, so that parsing the first tells all that the statement does.
 */
final class CastRowScanner {
  /** A shorter text is parsed whole. */
  static final int MIN_LENGTH = 256 << 10;

  private static final int GROUP_TOKENS = 20_000;
  private static final Set<Integer> WORDS_AND_STRINGS =
      Set.of(
          SqlBaseLexer.NULL,
          SqlBaseLexer.TRUE,
          SqlBaseLexer.FALSE,
          SqlBaseLexer.STRING_LITERAL,
          SqlBaseLexer.DOUBLEQUOTED_STRING);

  /** The rows, and the statement up to the end of the first. */
  record Scanned(CastRows rows, String withFirstRow) {}

  private final String sql;
  private final SqlBaseLexer lexer;
  private final Budget budget;
  private Token token;
  private int tokens;
  private int takenEnd;
  private int codePoints;
  private int characters;

  private CastRowScanner(String sql, SqlBaseLexer lexer, Budget budget) {
    this.sql = sql;
    this.lexer = lexer;
    this.budget = budget;
    token = next();
  }

  /** Empty for any other statement. */
  static Optional<Scanned> scan(String sql, SqlBaseLexer lexer, Budget budget) {
    return new CastRowScanner(sql, lexer, budget).scan();
  }

  private Optional<Scanned> scan() {
    if (!take(SqlBaseLexer.INSERT) || !skipToValues()) {
      return Optional.empty();
    }
    int valuesAt = offset(token.getStartIndex());
    advance();
    int start = offset(token.getStartIndex());
    List<String> types = row();
    if (types.isEmpty() || takenEnd > MIN_LENGTH) {
      return Optional.empty();
    }
    String withFirstRow = sql.substring(0, offset(takenEnd));
    List<CastRows.Group> groups = new ArrayList<>();
    while (token.getType() == SqlBaseLexer.COMMA) {
      if (tokens >= GROUP_TOKENS) {
        groups.add(new CastRows.Group(start, offset(takenEnd)));
        tokens = 0;
        advance();
        start = offset(token.getStartIndex());
      } else {
        advance();
      }
      if (!row().equals(types)) {
        return Optional.empty();
      }
    }
    groups.add(new CastRows.Group(start, offset(takenEnd)));
    while (token.getType() == SqlBaseLexer.SEMICOLON) {
      advance();
    }
    return token.getType() == Token.EOF && !lexer.has_unclosed_bracketed_comment
        ? Optional.of(new Scanned(new CastRows(valuesAt, List.copyOf(groups)), withFirstRow))
        : Optional.empty();
  }

  private boolean skipToValues() {
    while (token.getType() != SqlBaseLexer.VALUES) {
      if (atLimit()) {
        return false;
      }
      advance();
    }
    return true;
  }

  /** The types of a row's casts. Empty if it has anything else. */
  private List<String> row() {
    List<String> types = new ArrayList<>();
    if (!take(SqlBaseLexer.LEFT_PAREN)) {
      return List.of();
    }
    do {
      if (!take(SqlBaseLexer.CAST)
          || !take(SqlBaseLexer.LEFT_PAREN)
          || !takeLiteral()
          || !take(SqlBaseLexer.AS)) {
        return List.of();
      }
      types.add(type());
      if (!take(SqlBaseLexer.RIGHT_PAREN)) {
        return List.of();
      }
    } while (take(SqlBaseLexer.COMMA));
    return take(SqlBaseLexer.RIGHT_PAREN) ? types : List.of();
  }

  private boolean takeLiteral() {
    boolean signed = take(SqlBaseLexer.MINUS);
    if (CheckedTokens.isNumber(token.getType())) {
      CheckedTokens.checkNumber(token.getText());
    } else if (signed || !WORDS_AND_STRINGS.contains(token.getType())) {
      return false;
    }
    advance();
    return true;
  }

  /** Up to the bracket that closes the cast. */
  private String type() {
    StringBuilder type = new StringBuilder();
    int depth = 0;
    while (!atLimit() && (depth > 0 || token.getType() != SqlBaseLexer.RIGHT_PAREN)) {
      if (token.getType() == SqlBaseLexer.LEFT_PAREN) {
        depth++;
      } else if (token.getType() == SqlBaseLexer.RIGHT_PAREN) {
        depth--;
      }
      type.append(token.getText()).append(' ');
      advance();
    }
    return type.toString();
  }

  private boolean atLimit() {
    return token.getType() == Token.EOF || tokens > CheckedTokens.MAX_TOKENS;
  }

  private boolean take(int type) {
    boolean found = token.getType() == type && !atLimit();
    if (found) {
      advance();
    }
    return found;
  }

  private void advance() {
    takenEnd = token.getStopIndex() + 1;
    token = next();
  }

  /** Spaces and comments count, since a parser keeps them too. */
  private Token next() {
    while (true) {
      Token next = lexer.nextToken();
      tokens++;
      budget.tokenParsed();
      if (next.getChannel() == Token.DEFAULT_CHANNEL) {
        return next;
      }
    }
  }

  /** The lexer counts code points. Each call asks for a later one. */
  private int offset(int codePoint) {
    characters = sql.offsetByCodePoints(characters, codePoint - codePoints);
    codePoints = codePoint;
    return characters;
  }
}
