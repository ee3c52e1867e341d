package io.junction.sql.engine;

import io.junction.sql.facts.Name;
import io.junction.sql.facts.SessionCommand;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.analysis.LocalTempView$;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.plans.logical.DropTable;
import org.apache.spark.sql.catalyst.plans.logical.DropView;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SetCatalogAndNamespace;
import org.apache.spark.sql.execution.command.CreateViewCommand;
import org.apache.spark.sql.execution.command.ResetCommand;
import org.apache.spark.sql.execution.command.SetCatalogCommand;
import org.apache.spark.sql.execution.command.SetCommand;
import org.apache.spark.sql.execution.command.SetNamespaceCommand;

/** Reads the statements that only a connection or a script can run. */
final class SessionCommands {
  /** As many as {@code CREATE OR REPLACE TEMPORARY VIEW} has. */
  private static final int HEAD_TOKENS = 5;

  private static final String ALONE = "( TRANSACTION| WORK)?( ;)*";
  private static final Pattern BEGIN = Pattern.compile("(BEGIN|START(?= TRANSACTION))" + ALONE);
  private static final Pattern COMMIT = Pattern.compile("COMMIT" + ALONE);
  private static final Pattern ROLLBACK = Pattern.compile("ROLLBACK" + ALONE);
  private static final Pattern TO_PARSE =
      Pattern.compile(
          "(USE|SET|RESET|DROP (VIEW|TABLE)|CREATE( OR REPLACE)? TEMP(ORARY)? VIEW)( |$)");

  private SessionCommands() {}

  /** Any other statement costs only its first tokens. */
  static Optional<SessionCommand> read(String sql, PlanParser parser, Budget budget) {
    List<String> head = parser.lex(sql, budget, SessionCommands::head);
    String words = String.join(" ", head);
    if (TO_PARSE.matcher(words).lookingAt() && sql.length() <= EngineReader.MAX_PARSED_TEXT) {
      return of(parser.statement(sql, budget), budget);
    } else if (head.size() == HEAD_TOKENS) {
      return Optional.empty();
    } else if (BEGIN.matcher(words).matches()) {
      return Optional.of(new SessionCommand.Begin());
    } else if (COMMIT.matcher(words).matches()) {
      return Optional.of(new SessionCommand.Commit());
    } else if (ROLLBACK.matcher(words).matches()) {
      return Optional.of(new SessionCommand.Rollback());
    }
    return Optional.empty();
  }

  private static List<String> head(SqlBaseLexer lexer) {
    List<String> words = new ArrayList<>();
    while (words.size() < HEAD_TOKENS) {
      Token token = lexer.nextToken();
      if (token.getType() == Token.EOF) {
        // A comment that is left open may have swallowed the rest of a script.
        return lexer.has_unclosed_bracketed_comment ? List.of() : words;
      } else if (token.getChannel() == Token.DEFAULT_CHANNEL) {
        words.add(token.getText().toUpperCase(Locale.ROOT));
      }
    }
    return words;
  }

  private static Optional<SessionCommand> of(PlanParser.Parsed parsed, Budget budget) {
    LogicalPlan plan = parsed.plan();
    if (!parsed.markers().all().isEmpty()) {
      throw Refusals.misplacedMarker().at(parsed.markers().first());
    } else if (plan instanceof SetCatalogAndNamespace use) {
      return StatementReader.namespace(use.child()).map(SessionCommand.Use::new);
    } else if (plan instanceof SetNamespaceCommand use) {
      Name schema = NameChecks.namespace(FromScala.list(use.namespace()));
      return Optional.of(new SessionCommand.UseSchema(schema));
    } else if (plan instanceof SetCatalogCommand use) {
      Name catalog = NameChecks.namespace(List.of(use.catalogName()));
      return Optional.of(new SessionCommand.UseCatalog(catalog.toString()));
    } else if (plan instanceof SetCommand set) {
      return Optional.of(set(set));
    } else if (plan instanceof ResetCommand reset) {
      String key = reset.config().isDefined() ? reset.config().get() : null;
      return Optional.of(new SessionCommand.Reset(key));
    } else if (plan instanceof CreateViewCommand create
        && create.viewType() instanceof LocalTempView$) {
      return Optional.of(temporaryView(create, budget));
    } else if (plan instanceof DropView drop) {
      return drop(drop.child());
    } else if (plan instanceof DropTable drop && !drop.purge()) {
      return drop(drop.child());
    }
    return Optional.empty();
  }

  private static Optional<SessionCommand> drop(LogicalPlan target) {
    List<String> name = StatementReader.table(target).parts();
    return name.size() == 1
        ? Optional.of(new SessionCommand.DropView(name.get(0)))
        : Optional.empty();
  }

  private static SessionCommand set(SetCommand set) {
    if (set.kv().isEmpty() || set.kv().get()._1().equals("-v")) {
      return new SessionCommand.ShowSettings(null);
    }
    var setting = set.kv().get();
    return setting._2().isEmpty()
        ? new SessionCommand.ShowSettings(setting._1())
        : new SessionCommand.SetSetting(setting._1(), setting._2().get());
  }

  private static SessionCommand temporaryView(CreateViewCommand create, Budget budget) {
    if (create.collation().isDefined()) {
      throw Refusals.notAllowed("DEFAULT COLLATION", "Use COLLATE in the view's query.");
    }
    var unused = StatementReader.read(create.plan(), Markers.NONE, false, budget);
    return new SessionCommand.CreateTemporaryView(
        create.name().table(),
        FromScala.list(create.userSpecifiedColumns()).stream().map(column -> column._1()).toList(),
        create.originalText().get(),
        create.replace());
  }
}
