package io.junction.sql.engine;

import io.junction.sql.facts.SqlRefusal;
import java.lang.reflect.Method;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.apache.spark.sql.catalyst.parser.extensions.IcebergParseErrorListener$;
import org.apache.spark.sql.catalyst.parser.extensions.IcebergSparkSqlExtensionsParser;
import org.apache.spark.sql.catalyst.parser.extensions.IcebergSqlExtensionsAstBuilder;
import org.apache.spark.sql.catalyst.parser.extensions.IcebergSqlExtensionsLexer;
import org.apache.spark.sql.catalyst.parser.extensions.IcebergSqlExtensionsParser;
import org.apache.spark.sql.catalyst.parser.extensions.IcebergSqlExtensionsPostProcessor$;
import org.apache.spark.sql.catalyst.parser.extensions.UpperCaseCharStream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkSqlParser;

/**
 * Iceberg's additions to ALTER TABLE. In the engine, Iceberg looks at every text first and takes
 * those that it believes are its own, so the gate asks Iceberg's own test which grammar applies.
 */
final class IcebergGrammar {
  /** Characters that Iceberg's test may rescan: a fraction of a second. */
  private static final long MAX_RESCAN = 50_000_000;

  private static final String LINE_ENDS = "\n\r\u0085\u2028\u2029";

  private final SparkSqlParser spark = new SparkSqlParser();
  private final IcebergSparkSqlExtensionsParser extensions =
      new IcebergSparkSqlExtensionsParser(spark);
  private final Method isIcebergCommand;

  IcebergGrammar() {
    try {
      // Private, but the public parsePlan needs a Spark session for every other statement.
      isIcebergCommand = extensions.getClass().getDeclaredMethod("isIcebergCommand", String.class);
      isIcebergCommand.setAccessible(true);
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("This version of Iceberg's Spark runtime is unsupported", e);
    }
  }

  boolean accepts(String sql) {
    checkRescans(sql);
    try {
      return (Boolean) isIcebergCommand.invoke(extensions, sql);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot ask Iceberg's parser", e);
    }
  }

  LogicalPlan plan(String sql, Budget budget) {
    var predictions =
        new PredictionCache(IcebergSqlExtensionsLexer._ATN, IcebergSqlExtensionsParser._ATN);
    var lexer = new IcebergSqlExtensionsLexer(new UpperCaseCharStream(CharStreams.fromString(sql)));
    lexer.removeErrorListeners();
    lexer.addErrorListener(IcebergParseErrorListener$.MODULE$);
    predictions.install(lexer, budget);
    var parser = new IcebergSqlExtensionsParser(new CommonTokenStream(lexer));
    parser.addParseListener(IcebergSqlExtensionsPostProcessor$.MODULE$);
    parser.removeErrorListeners();
    parser.addErrorListener(IcebergParseErrorListener$.MODULE$);
    predictions.install(parser, budget);
    return (LogicalPlan) new IcebergSqlExtensionsAstBuilder(spark).visit(parser.singleStatement());
  }

  /**
   * Iceberg's test strips comments with patterns that, in or out of strings, scan to the end of the
   * line again for every opener that is never closed. That cannot be interrupted, here or in the
   * engine, so its cost is counted first.
   */
  private static void checkRescans(String sql) {
    String withoutLineComments = strip(sql, "--", "\n", LINE_ENDS);
    // By the second pattern, Iceberg has turned the ASCII line ends into spaces.
    strip(withoutLineComments, "/*", "*/", LINE_ENDS.substring(2));
  }

  private static String strip(String text, String opener, String closer, String lineEnds) {
    StringBuilder kept = new StringBuilder();
    long rescanned = 0;
    int giveUpAt = 0;
    for (int at = 0; at < text.length(); at++) {
      if (text.startsWith(opener, at)) {
        int end = Math.max(at + opener.length(), giveUpAt);
        while (end < text.length()
            && !text.startsWith(closer, end)
            && lineEnds.indexOf(text.charAt(end)) < 0) {
          end++;
        }
        if (text.startsWith(closer, end)) {
          at = end + closer.length() - 1;
          kept.append(' ');
          continue;
        }
        giveUpAt = end;
        rescanned += end - at;
      }
      kept.append(text.charAt(at));
    }
    if (rescanned > MAX_RESCAN) {
      throw new SqlRefusal(
          SqlRefusal.Reason.TOO_LARGE,
          "The SQL has '"
              + opener
              + "' so often, in strings or comments, that the engine would stall on it. Pass such"
              + " strings as parameters, or split the statement.");
    }
    return kept.toString();
  }
}
