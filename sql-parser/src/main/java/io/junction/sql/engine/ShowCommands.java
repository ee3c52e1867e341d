package io.junction.sql.engine;

import static io.junction.sql.facts.Verb.DESCRIBE;
import static io.junction.sql.facts.Verb.SHOW;

import io.junction.sql.facts.Listing;
import io.junction.sql.facts.SqlRefusal;
import io.junction.sql.facts.Verb;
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
import org.apache.spark.sql.catalyst.plans.logical.ShowTablesExtended;
import org.apache.spark.sql.catalyst.plans.logical.ShowViews;
import org.apache.spark.sql.execution.command.DescribeQueryCommand;
import org.apache.spark.sql.execution.command.ShowCatalogsCommand;
import org.apache.spark.sql.execution.command.ShowCurrentNamespaceCommand;
import org.apache.spark.sql.execution.command.ShowNamespacesCommand;
import scala.Option;

/** The SHOW and DESCRIBE commands. */
final class ShowCommands {
  private ShowCommands() {}

  static void addTo(Commands commands) {
    commands.add(
        ShowTables.class,
        (plan, in) -> list(Listing.Kind.TABLES, plan.pattern(), plan.namespace(), in));
    commands.add(
        ShowViews.class,
        (plan, in) -> list(Listing.Kind.VIEWS, plan.pattern(), plan.namespace(), in));
    commands.add(
        ShowTablesExtended.class,
        (plan, in) ->
            list(Listing.Kind.TABLE_EXTENDED, Option.apply(plan.pattern()), plan.namespace(), in));
    commands.add(ShowFunctions.class, (plan, in) -> namespace(SHOW, plan.namespace(), in));
    commands.add(ShowNamespacesCommand.class, (plan, in) -> namespace(SHOW, plan.child(), in));
    commands.add(DescribeNamespace.class, (plan, in) -> namespace(DESCRIBE, plan.namespace(), in));

    commands.add(ShowColumns.class, (plan, in) -> table(SHOW, plan.child(), in));
    commands.add(ShowTableProperties.class, (plan, in) -> table(SHOW, plan.table(), in));
    commands.add(ShowCreateTable.class, (plan, in) -> table(SHOW, plan.child(), in));
    commands.add(DescribeRelation.class, (plan, in) -> table(DESCRIBE, plan.relation(), in));
    commands.add(DescribeColumn.class, (plan, in) -> table(DESCRIBE, plan.relation(), in));

    commands.add(ShowCatalogsCommand.class, (show, reader) -> showCatalogs(show));
    commands.add(ShowCurrentNamespaceCommand.class, (show, reader) -> SHOW);
    commands.add(DescribeQueryCommand.class, ShowCommands::describeQuery);
    commands.add(DescribeFunction.class, ShowCommands::describeFunction);
  }

  private static Verb list(
      Listing.Kind kind, Option<String> pattern, LogicalPlan namespace, StatementReader reader) {
    reader.found.listing = new Listing(kind, pattern.isDefined() ? pattern.get() : null);
    return namespace(SHOW, namespace, reader);
  }

  private static Verb namespace(Verb verb, LogicalPlan namespace, StatementReader reader) {
    StatementReader.namespace(namespace).ifPresent(reader.found.namespaces::add);
    return verb;
  }

  private static Verb table(Verb verb, LogicalPlan table, StatementReader reader) {
    reader.found.described.add(StatementReader.table(table));
    return verb;
  }

  private static Verb describeQuery(DescribeQueryCommand describe, StatementReader reader) {
    reader.visit(describe.plan());
    return DESCRIBE;
  }

  private static Verb describeFunction(DescribeFunction describe, StatementReader reader) {
    var function = (UnresolvedFunctionName) describe.child();
    NameChecks.catalogOf(FromScala.list(function.multipartIdentifier()))
        .ifPresent(reader.found.namespaces::add);
    return DESCRIBE;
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
