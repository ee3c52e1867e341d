package io.junction.engine.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.Parameters;
import io.junction.contract.Position;
import io.junction.contract.StatementError;
import io.junction.engine.Scope;
import io.junction.protocol.EngineReport;
import io.junction.sql.SqlParser;
import io.junction.sql.facts.Place;
import io.junction.sql.facts.SqlRefusal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.connect.proto.FetchErrorDetailsResponse;
import org.jspecify.annotations.Nullable;

/** Finds where Spark's error is, and moves that to the text that the caller sent. */
final class ErrorPositions {
  /** Spark sends the line and the column only in words. Those for a view name it before them. */
  private static final Pattern HEADING =
      Pattern.compile("== SQL \\(line (\\d{1,9}), position (\\d{1,9})\\) ==");

  /** How an analysis error ends, with a column from 0. */
  private static final Pattern ENDING = Pattern.compile("; line \\d+ pos \\d+;?$");

  private ErrorPositions() {}

  /** The position in the text that was sent, once Spark has pasted the parameters into it. */
  static @Nullable Position inPasted(FetchErrorDetailsResponse.Error cause, String sent) {
    for (FetchErrorDetailsResponse.QueryContext context :
        cause.getSparkThrowable().getQueryContextsList()) {
      Matcher heading = HEADING.matcher(context.getSummary());
      if (heading.lookingAt() && quotes(context, sent)) {
        return new Position(Integer.parseInt(heading.group(1)), Integer.parseInt(heading.group(2)));
      }
    }
    return null;
  }

  /** A temporary view or a column's default has a text of its own, and Spark does not say so. */
  private static boolean quotes(FetchErrorDetailsResponse.QueryContext context, String sent) {
    int start = context.getStartIndex();
    int stop = context.getStopIndex();
    if (start < 0 || stop < start || stop >= sent.length()) {
      return false;
    }
    // Spark takes code points for chars here. Half a pair arrives as UTF-8 leaves it.
    String fragment = sent.substring(start, stop + 1);
    return new String(fragment.getBytes(UTF_8), UTF_8).equals(context.getFragment());
  }

  static EngineReport inCallersText(EngineReport report, Scope scope, SqlParser parser) {
    if (!(report instanceof EngineReport.Rejected rejected)) {
      return report;
    }
    // Spark gets a seed's rows apart from its text.
    String sql = scope.facts().castRows() == null ? scope.callersSql() : null;
    StatementError error = rejected.error();
    try {
      return new EngineReport.Rejected(
          sql == null ? error.at(null) : moved(error, sql, scope.parameters(), parser));
    } catch (SqlRefusal outOfTime) {
      // The text had left the cache, and its second parse was slower. The error matters more.
      return new EngineReport.Rejected(error.at(null));
    }
  }

  static StatementError moved(
      StatementError error, String sql, Parameters parameters, SqlParser parser) {
    Position pasted = error.position();
    if (pasted == null) {
      return error;
    }
    Position own =
        of(
            parser.placeOf(
                sql,
                ListItems.names(parameters),
                Literals.arguments(parameters),
                new Place(pasted.line(), pasted.column())));
    String message = error.message();
    Matcher heading = HEADING.matcher(message);
    if (heading.find()) {
      // The lines under the heading quote Spark's text, and mark the wrong place in some.
      boolean right = own.equals(pasted) && parameters.values().isEmpty() && isBmp(sql);
      message =
          message.substring(0, heading.start()).stripTrailing()
              + " at "
              + own
              + (right ? ":" + message.substring(heading.end()) : "");
    } else {
      message = ENDING.matcher(message).replaceFirst("") + " at " + own;
    }
    return error.at(own).withMessage(message);
  }

  static Position of(Place place) {
    return new Position(place.line(), place.column());
  }

  private static boolean isBmp(String text) {
    return text.codePointCount(0, text.length()) == text.length();
  }
}
