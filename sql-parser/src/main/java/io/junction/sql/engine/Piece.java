package io.junction.sql.engine;

import io.junction.sql.facts.Place;
import io.junction.sql.facts.SqlRefusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.jspecify.annotations.Nullable;

/** What stands between two semicolons of a text. Offsets count code points. */
final class Piece {
  /** One more than the longest form of BEGIN or COMMIT has. */
  private static final int HEAD_TOKENS = 3;

  final int start;
  int end;

  /** The first tokens, without comments. */
  final List<Token> head = new ArrayList<>(HEAD_TOKENS);

  /** The last token, if it is an END that closes no CASE. */
  @Nullable Token blockEnd;

  private int openCases;
  private int previous = Token.INVALID_TYPE;

  private Piece(int start) {
    this.start = start;
  }

  /** The pieces that hold more than comments. */
  static List<Piece> of(SqlBaseLexer lexer, Budget budget) {
    List<Piece> pieces = new ArrayList<>();
    Piece piece = new Piece(0);
    Token hint = null;
    while (true) {
      Token token = lexer.nextToken();
      budget.tokenParsed();
      checkClosed(lexer, token, hint);
      int type = token.getType();
      if (type == SqlBaseLexer.HENT_START || type == SqlBaseLexer.HENT_END) {
        hint = type == SqlBaseLexer.HENT_START ? token : null;
      }
      if (type == Token.EOF || (type == SqlBaseLexer.SEMICOLON && hint == null)) {
        piece.end = token.getStartIndex();
        if (!piece.head.isEmpty()) {
          pieces.add(piece);
        }
        if (type == Token.EOF) {
          return pieces;
        }
        piece = new Piece(piece.end + 1);
      } else if (token.getChannel() == Token.DEFAULT_CHANNEL) {
        piece.add(token);
      }
    }
  }

  /** The first tokens in upper case, such as {@code COMMIT WORK}. */
  String words() {
    return head.stream()
        .map(token -> token.getText().toUpperCase(Locale.ROOT))
        .collect(Collectors.joining(" "));
  }

  private void add(Token token) {
    if (head.size() < HEAD_TOKENS) {
      head.add(token);
    }
    blockEnd = null;
    // After a dot, either word names a field.
    if (previous != SqlBaseLexer.DOT) {
      if (token.getType() == SqlBaseLexer.CASE) {
        openCases++;
      } else if (token.getType() == SqlBaseLexer.END && openCases > 0) {
        openCases--;
      } else if (token.getType() == SqlBaseLexer.END) {
        blockEnd = token;
      }
    }
    previous = token.getType();
  }

  private static void checkClosed(SqlBaseLexer lexer, Token token, @Nullable Token hint) {
    if (lexer.has_unclosed_bracketed_comment) {
      throw unclosed("comment", token);
    }
    if (token.getType() == Token.EOF && hint != null) {
      throw unclosed("hint", hint);
    }
    // The lexer gives a quote without a partner as a token by itself, and goes on behind it.
    if (token.getType() == SqlBaseLexer.UNRECOGNIZED && "'\"`".contains(token.getText())) {
      throw unclosed(token.getText().equals("`") ? "quoted name" : "string", token);
    }
  }

  private static SqlRefusal unclosed(String what, Token opening) {
    Place place = Refusals.placeOf(opening);
    String message = "The SQL does not parse at %s: the %s that starts there is not closed.";
    return new SqlRefusal(SqlRefusal.Reason.PLAN_FAILED, message.formatted(place, what)).at(place);
  }
}
