package io.junction.sql.engine;

import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;

/** Finds a text's comments with Spark's lexer, which tells them from strings. */
final class Comments {
  private Comments() {}

  static List<String> of(SqlBaseLexer lexer, Budget budget) {
    List<String> comments = new ArrayList<>();
    for (Token token = lexer.nextToken(); token.getType() != Token.EOF; token = lexer.nextToken()) {
      budget.tokenParsed();
      if (token.getType() == SqlBaseLexer.SIMPLE_COMMENT
          || token.getType() == SqlBaseLexer.BRACKETED_COMMENT) {
        comments.add(token.getText());
      }
    }
    return comments;
  }
}
