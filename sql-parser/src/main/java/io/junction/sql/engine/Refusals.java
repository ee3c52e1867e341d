package io.junction.sql.engine;

import io.junction.sql.facts.Place;
import io.junction.sql.facts.SqlRefusal;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.trees.Origin;
import org.apache.spark.sql.catalyst.trees.TreeNode;

/** Words the refusals. Whatever they quote from the user is shortened and kept on one line. */
final class Refusals {
  private static final int MAX_QUOTE = 300;

  private Refusals() {}

  static SqlRefusal notAllowed(String what, String advice) {
    return new SqlRefusal(SqlRefusal.Reason.VERB_NOT_ALLOWED, what + " is not allowed. " + advice);
  }

  static SqlRefusal notATable(String what) {
    return new SqlRefusal(
        SqlRefusal.Reason.NO_TABLES,
        what + " is not a governed table. Name a table or view in this workspace's catalogs.");
  }

  static SqlRefusal tooLarge(String why) {
    return new SqlRefusal(
        SqlRefusal.Reason.TOO_LARGE, why + " Simplify it or split it into several statements.");
  }

  static SqlRefusal tooDeep() {
    return tooLarge("The SQL is nested too deeply.");
  }

  static SqlRefusal misplacedMarker() {
    return notAllowed(
        "A parameter marker in this place",
        "A marker stands for a value in a query or a write, not for a name, a type, a property, a PARTITION clause or"
            + " part of a definition.");
  }

  static Place placeOf(Token token) {
    return new Place(token.getLine(), token.getCharPositionInLine() + 1);
  }

  /** The refusal at the node's start, unless a part of the node has been named already. */
  static SqlRefusal at(TreeNode<?> node, SqlRefusal refusal) {
    Origin origin = node.origin();
    return refusal.place().isEmpty()
            && origin.line().isDefined()
            && origin.startPosition().isDefined()
        ? refusal.at(
            new Place((Integer) origin.line().get(), (Integer) origin.startPosition().get() + 1))
        : refusal;
  }

  static String quote(Object text) {
    String whole = text.toString().strip();
    StringBuilder quoted = new StringBuilder();
    whole
        .codePoints()
        .limit(MAX_QUOTE)
        .forEach(c -> quoted.appendCodePoint(Character.isISOControl(c) ? ' ' : c));
    return quoted.length() < whole.length() ? quoted + "…" : quoted.toString();
  }
}
