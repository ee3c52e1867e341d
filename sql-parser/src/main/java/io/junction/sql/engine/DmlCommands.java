package io.junction.sql.engine;

import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Verb;
import java.util.Objects;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.TruncateTable;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;

/** The commands that change a table's rows. */
final class DmlCommands {
  private DmlCommands() {}

  static void addTo(Commands commands) {
    commands.add(InsertIntoStatement.class, DmlCommands::insert);
    commands.add(OverwriteByExpression.class, DmlCommands::replaceWhere);
    commands.add(UpdateTable.class, DmlCommands::update);
    commands.add(DeleteFromTable.class, DmlCommands::delete);
    commands.add(MergeIntoTable.class, DmlCommands::merge);
    commands.add(TruncateTable.class, DmlCommands::truncate);
  }

  /** Spark reads {@code FROM … INSERT … INSERT …} as a union of inserts. */
  static boolean isMultiInsert(LogicalPlan plan) {
    return plan instanceof Union
        && FromScala.list(plan.children()).stream().anyMatch(DmlCommands::isInsert);
  }

  private static boolean isInsert(LogicalPlan plan) {
    return plan instanceof InsertIntoStatement || plan instanceof OverwriteByExpression;
  }

  static Verb multiInsert(LogicalPlan union, StatementReader reader) {
    FactsBuilder found = reader.found;
    for (LogicalPlan branch : FromScala.list(union.children())) {
      if (!isInsert(branch)) {
        // A directory, which the walk refuses in its own words.
        reader.visit(branch);
        throw Alternatives.refusal(branch);
      }
      Verb verb = StatementReader.COMMANDS.read(branch, reader);
      found.inserts.add(new Facts.Insert(verb, Objects.requireNonNull(found.target)));
    }
    found.target = found.inserts.get(0).target();
    return found.inserts.get(0).verb();
  }

  private static Verb insert(InsertIntoStatement insert, StatementReader reader) {
    reader.target(insert.table());
    reader.visit(insert.query());
    return insert.overwrite() ? Verb.INSERT_OVERWRITE : Verb.INSERT;
  }

  private static Verb replaceWhere(OverwriteByExpression replace, StatementReader reader) {
    reader.target((LogicalPlan) replace.table());
    reader.visit(replace.deleteExpr(), replace.query());
    reader.found.replacesWhere = true;
    return Verb.INSERT_OVERWRITE;
  }

  private static Verb update(UpdateTable update, StatementReader reader) {
    reader.target(update.table());
    reader.visit(update.assignments(), update.condition());
    return Verb.UPDATE;
  }

  private static Verb delete(DeleteFromTable delete, StatementReader reader) {
    reader.target(delete.table());
    reader.visit(delete.condition());
    return Verb.DELETE;
  }

  private static Verb merge(MergeIntoTable merge, StatementReader reader) {
    if (merge.withSchemaEvolution()) {
      throw Refusals.notAllowed(
          "MERGE WITH SCHEMA EVOLUTION",
          "It takes two commits. Send ALTER TABLE and MERGE as a script.");
    }
    reader.target(merge.targetTable());
    reader.visit(
        merge.sourceTable(),
        merge.mergeCondition(),
        merge.matchedActions(),
        merge.notMatchedActions(),
        merge.notMatchedBySourceActions());
    return Verb.MERGE;
  }

  private static Verb truncate(TruncateTable truncate, StatementReader reader) {
    reader.target(truncate.table());
    return Verb.TRUNCATE;
  }
}
