package io.junction.sql.engine;

import io.junction.sql.facts.SqlRefusal;
import io.junction.sql.facts.Verb;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunctionName;
import org.apache.spark.sql.catalyst.plans.logical.DescribeColumn;
import org.apache.spark.sql.catalyst.plans.logical.DescribeFunction;
import org.apache.spark.sql.catalyst.plans.logical.DescribeNamespace;
import org.apache.spark.sql.catalyst.plans.logical.DescribeRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ShowColumns;
import org.apache.spark.sql.catalyst.plans.logical.ShowCreateTable;
import org.apache.spark.sql.catalyst.plans.logical.ShowFunctions;
import org.apache.spark.sql.catalyst.plans.logical.ShowTableProperties;
import org.apache.spark.sql.catalyst.plans.logical.ShowTables;
import org.apache.spark.sql.catalyst.plans.logical.ShowViews;
import org.apache.spark.sql.execution.command.DescribeQueryCommand;
import org.apache.spark.sql.execution.command.ShowCatalogsCommand;
import org.apache.spark.sql.execution.command.ShowCurrentNamespaceCommand;
import org.apache.spark.sql.execution.command.ShowNamespacesCommand;

/** The SHOW and DESCRIBE commands. */
final class ShowCommands {
  private ShowCommands() {}

  static void addTo(Commands commands) {
    ofNamespace(commands, Verb.SHOW, ShowTables.class, ShowTables::namespace);
    ofNamespace(commands, Verb.SHOW, ShowViews.class, ShowViews::namespace);
    ofNamespace(commands, Verb.SHOW, ShowFunctions.class, ShowFunctions::namespace);
    ofNamespace(commands, Verb.SHOW, ShowNamespacesCommand.class, ShowNamespacesCommand::child);
    ofNamespace(commands, Verb.DESCRIBE, DescribeNamespace.class, DescribeNamespace::namespace);

    ofTable(commands, Verb.SHOW, ShowColumns.class, ShowColumns::child);
    ofTable(commands, Verb.SHOW, ShowTableProperties.class, ShowTableProperties::table);
    ofTable(commands, Verb.SHOW, ShowCreateTable.class, ShowCreateTable::child);
    ofTable(commands, Verb.DESCRIBE, DescribeRelation.class, DescribeRelation::relation);
    ofTable(commands, Verb.DESCRIBE, DescribeColumn.class, DescribeColumn::relation);

    commands.add(ShowCatalogsCommand.class, (show, reader) -> showCatalogs(show));
    commands.add(ShowCurrentNamespaceCommand.class, (show, reader) -> Verb.SHOW);
    commands.add(DescribeQueryCommand.class, ShowCommands::describeQuery);
    commands.add(DescribeFunction.class, ShowCommands::describeFunction);
  }

  private static <T extends LogicalPlan> void ofNamespace(
      Commands commands, Verb verb, Class<T> command, Function<T, LogicalPlan> namespace) {
    commands.add(
        command,
        (plan, reader) -> {
          StatementReader.namespace(namespace.apply(plan)).ifPresent(reader.found.namespaces::add);
          return verb;
        });
  }

  private static <T extends LogicalPlan> void ofTable(
      Commands commands, Verb verb, Class<T> command, Function<T, LogicalPlan> table) {
    commands.add(
        command,
        (plan, reader) -> {
          reader.found.described.add(StatementReader.table(table.apply(plan)));
          return verb;
        });
  }

  private static Verb describeQuery(DescribeQueryCommand describe, StatementReader reader) {
    reader.visit(describe.plan());
    return Verb.DESCRIBE;
  }

  private static Verb describeFunction(DescribeFunction describe, StatementReader reader) {
    var function = (UnresolvedFunctionName) describe.child();
    NameChecks.catalogOf(FromScala.list(function.multipartIdentifier()))
        .ifPresent(reader.found.namespaces::add);
    return Verb.DESCRIBE;
  }

  /** The index answers it, not Spark, and takes no pattern. */
  private static Verb showCatalogs(ShowCatalogsCommand show) {
    if (show.pattern().isDefined()) {
      throw new SqlRefusal(
          SqlRefusal.Reason.VERB_NOT_ALLOWED, "SHOW CATALOGS takes no pattern here. Leave it out.");
    }
    return Verb.SHOW_CATALOGS;
  }
}
