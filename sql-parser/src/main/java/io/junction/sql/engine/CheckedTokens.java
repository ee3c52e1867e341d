package io.junction.sql.engine;

import io.junction.sql.facts.SqlRefusal;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;

/** Spark's tokens for one text, checked for what is cheaper or only possible to see unparsed. */
final class CheckedTokens extends CommonTokenStream {
  static final int MAX_NESTING = 100;

  /** Enough for 10,000 rows of 11 values. Tree and plan take up to a kilobyte a token. */
  static final int MAX_TOKENS = 250_000;

  /** Converting a number takes quadratic time in its digits, and cannot be interrupted. */
  private static final int MAX_NUMBER_LENGTH = 1000;

  private static final int MAX_EXPONENT_LENGTH = 5;

  private final Budget budget;
  private int lookaheads;

  CheckedTokens(SqlBaseLexer lexer, Budget budget) {
    super(lexer);
    this.budget = budget;
  }

  /** Reads the whole text and rewinds. */
  void check() {
    int nesting = 0;
    int count = 0;
    int previous = Token.INVALID_TYPE;
    for (Token token = LT(1); token.getType() != Token.EOF; token = LT(1)) {
      int type = token.getType();
      switch (type) {
        case SqlBaseLexer.LEFT_PAREN, SqlBaseLexer.LEFT_BRACKET -> nesting++;
        case SqlBaseLexer.RIGHT_PAREN, SqlBaseLexer.RIGHT_BRACKET -> nesting--;
        default -> {}
      }
      try {
        if (isNumber(type)) {
          checkNumber(token.getText());
        }
        if (nesting > MAX_NESTING) {
          throw Refusals.tooLarge("The SQL has brackets more than " + MAX_NESTING + " deep.");
        }
        checkPair(previous, type);
      } catch (SqlRefusal refusal) {
        throw refusal.at(Refusals.placeOf(token));
      }
      if (++count > MAX_TOKENS) {
        throw Refusals.tooLarge("The SQL has more than " + MAX_TOKENS + " tokens.");
      }
      previous = type;
      super.consume();
    }
    seek(0);
  }

  private static void checkPair(int previous, int type) {
    if (previous == Token.INVALID_TYPE && type == SqlBaseLexer.BEGIN) {
      throw Refusals.notAllowed("BEGIN", Scripts.ADVICE);
    }
    if (previous == SqlBaseLexer.SEMICOLON && type != SqlBaseLexer.SEMICOLON) {
      throw Refusals.notAllowed(
          "More than one statement",
          "To run them as one transaction, send them with \"script\": true (`junction sql -f`).");
    }
    // With a constant inside, the parser replaces the clause and leaves no trace in the plan.
    if (previous == SqlBaseLexer.IDENTIFIER_KW && type == SqlBaseLexer.LEFT_PAREN) {
      throw Refusals.notAllowed("IDENTIFIER(…)", "Write the name itself, in backticks if need be.");
    }
  }

  static boolean isNumber(int type) {
    return switch (type) {
      case SqlBaseLexer.INTEGER_VALUE,
          SqlBaseLexer.DECIMAL_VALUE,
          SqlBaseLexer.EXPONENT_VALUE,
          SqlBaseLexer.TINYINT_LITERAL,
          SqlBaseLexer.SMALLINT_LITERAL,
          SqlBaseLexer.BIGINT_LITERAL,
          SqlBaseLexer.FLOAT_LITERAL,
          SqlBaseLexer.DOUBLE_LITERAL,
          SqlBaseLexer.BIGDECIMAL_LITERAL ->
          true;
      default -> false;
    };
  }

  static void checkNumber(String number) {
    int exponent = Math.max(number.indexOf('e'), number.indexOf('E'));
    if (number.length() > MAX_NUMBER_LENGTH
        || (exponent >= 0
            && number.chars().skip(exponent).filter(Character::isDigit).count()
                > MAX_EXPONENT_LENGTH)) {
      throw new SqlRefusal(
          SqlRefusal.Reason.TOO_LARGE,
          "The number " + Refusals.quote(number) + " fits no SQL type. Write it as a string.");
    }
  }

  @Override
  public int mark() {
    lookaheads++;
    return super.mark();
  }

  @Override
  public void release(int marker) {
    lookaheads--;
    super.release(marker);
  }

  @Override
  public void consume() {
    if (lookaheads == 0) {
      budget.tokenParsed();
    }
    super.consume();
  }
}
