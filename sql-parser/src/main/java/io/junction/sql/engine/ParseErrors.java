package io.junction.sql.engine;

import io.junction.sql.facts.Place;
import io.junction.sql.facts.SettingAdvice;
import io.junction.sql.facts.SqlRefusal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.extensions.IcebergParseException;

/** Turns what the parsers throw into a refusal with a position and a short message. */
final class ParseErrors {
  /** The SQLSTATE of "feature not supported". */
  private static final String UNSUPPORTED = "0A000";

  /** Spark's conditions for statements and clauses that it recognizes and does not run. */
  private static final Set<String> NOT_RUN =
      Set.of("INVALID_STATEMENT_OR_CLAUSE", "_LEGACY_ERROR_TEMP_0035");

  private ParseErrors() {}

  static SqlRefusal refusal(Throwable failure, List<Token> tokens) {
    if (!(failure instanceof AnalysisException error)) {
      return new SqlRefusal(
          SqlRefusal.Reason.PLAN_FAILED,
          "The SQL cannot be read: "
              + Refusals.quote(Objects.requireNonNullElse(failure.getMessage(), failure)));
    }
    int line = error.line().isDefined() ? (Integer) error.line().get() : 1;
    int offset = error.startPosition().isDefined() ? (Integer) error.startPosition().get() : 0;
    Place place = new Place(line, offset + 1);
    SqlRefusal refusal = refusal(error, place, isMarker(tokens, line, offset));
    return error.line().isDefined() ? refusal.at(place) : refusal;
  }

  private static SqlRefusal refusal(AnalysisException error, Place place, boolean atMarker) {
    String condition = Objects.requireNonNullElse(error.getCondition(), "");
    if (condition.equals("PARSE_SYNTAX_ERROR") && atMarker) {
      return Refusals.misplacedMarker();
    }
    Optional<SqlRefusal> command =
        Optional.ofNullable(error.getMessageParameters().get("operation"))
            .filter(keywords -> NOT_RUN.contains(condition))
            .flatMap(Alternatives::refusal);
    if (command.isPresent()) {
      return command.get();
    }
    String where = " at " + place + ": ";
    String detail = Refusals.quote(SettingAdvice.removedFrom(error.message()));
    if (UNSUPPORTED.equals(error.getSqlState()) || NOT_RUN.contains(condition)) {
      return new SqlRefusal(SqlRefusal.Reason.VERB_NOT_ALLOWED, "Unsupported SQL" + where + detail);
    }
    if (error instanceof IcebergParseException) {
      detail +=
          " (Iceberg's grammar reads every ALTER TABLE that has one of its phrases, even in a"
              + " string.)";
    }
    return new SqlRefusal(SqlRefusal.Reason.PLAN_FAILED, "The SQL does not parse" + where + detail);
  }

  private static boolean isMarker(List<Token> tokens, int line, int offset) {
    for (int i = 0; i + 1 < tokens.size(); i++) {
      Token token = tokens.get(i);
      if (token.getLine() == line && token.getCharPositionInLine() == offset) {
        return token.getType() == SqlBaseLexer.QUESTION
            || (token.getType() == SqlBaseLexer.COLON
                && Character.isLetter(tokens.get(i + 1).getText().charAt(0)));
      }
    }
    return false;
  }
}
