package io.junction.sql.engine;

import io.junction.sql.facts.CastRows;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.SqlRefusal;
import io.junction.sql.facts.Verb;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.CurrentNamespace$;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedNamespace;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableOrView;
import org.apache.spark.sql.catalyst.plans.logical.Call;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import org.apache.spark.sql.execution.command.ExplainCommand;
import org.jspecify.annotations.Nullable;

/** Reads a parsed plan. A command that is not entered in {@link #COMMANDS} is refused. */
final class StatementReader {
  static final Commands COMMANDS = new Commands();

  static {
    DmlCommands.addTo(COMMANDS);
    TableDefinitions.addTo(COMMANDS);
    DdlCommands.addTo(COMMANDS);
    ShowCommands.addTo(COMMANDS);
    COMMANDS.add(
        ExplainCommand.class,
        (explain, reader) -> {
          reader.found.explain = true;
          return reader.statement(explain.logicalPlan());
        });
  }

  /** These store their text, so they take no parameters: the values would not be stored. */
  private static final Set<Verb> STORES_ITS_TEXT =
      Set.of(
          Verb.CREATE_TABLE,
          Verb.REPLACE_TABLE,
          Verb.ALTER_TABLE,
          Verb.CREATE_VIEW,
          Verb.REPLACE_VIEW);

  final FactsBuilder found = new FactsBuilder();
  private final PlanWalk walk;
  private CteScope scope = CteScope.NONE;

  private StatementReader(Budget budget) {
    walk = new PlanWalk(found, budget);
  }

  static Facts read(LogicalPlan plan, Markers markers, boolean literalRows, Budget budget) {
    return read(plan, markers, literalRows, null, budget);
  }

  /** With cast rows, the plan has only the first of them. */
  static Facts read(
      LogicalPlan plan,
      Markers markers,
      boolean literalRows,
      @Nullable CastRows castRows,
      Budget budget) {
    StatementReader reader = new StatementReader(budget);
    reader.found.castRows = castRows;
    reader.found.literalRows = literalRows;
    // Only at the top, so that a CALL under EXPLAIN is refused.
    if (plan instanceof Call call) {
      reader.found.call = ProcedureCalls.read(call);
      return reader.found.toFacts(Verb.CALL, markers);
    }
    Verb verb = reader.statement(plan);
    if (!markers.all().isEmpty() && STORES_ITS_TEXT.contains(verb)) {
      throw Refusals.misplacedMarker().at(markers.first());
    }
    if (reader.found.target != null && verb != Verb.CREATE_VIEW && verb != Verb.REPLACE_VIEW) {
      reader.checkNoCte(reader.found.target);
    }
    reader.found.inserts.forEach(insert -> reader.checkNoCte(insert.target()));
    return reader.found.toFacts(verb, markers);
  }

  /** Spark may take the CTE for the target, and write to the table inside its definition. */
  private void checkNoCte(Name target) {
    if (found.cteNames.contains(target.parts().get(target.parts().size() - 1))) {
      throw Refusals.notAllowed(
          "A CTE named like the target " + Refusals.quote(target), "Rename the CTE.");
    }
  }

  private Verb statement(LogicalPlan plan) {
    if (plan instanceof UnresolvedWith with) {
      scope = walk.define(with, scope);
      return statement(with.child());
    }
    if (COMMANDS.has(plan.getClass())) {
      try {
        return COMMANDS.read(plan, this);
      } catch (SqlRefusal refusal) {
        throw Refusals.at(plan, refusal);
      }
    }
    if (DmlCommands.isMultiInsert(plan)) {
      return DmlCommands.multiInsert(plan, this);
    }
    visit(plan);
    return Verb.SELECT;
  }

  /** Collects what the queries and expressions in these parts of a command use. */
  void visit(Object... parts) {
    walk.visit(parts, scope);
  }

  void target(LogicalPlan table) {
    found.target = table(table);
  }

  static Name table(LogicalPlan plan) {
    if (plan instanceof SubqueryAlias alias) {
      return table(alias.child());
    } else if (plan instanceof UnresolvedRelation relation) {
      PlanWalk.checkPlain(relation);
      return NameChecks.table(relation.multipartIdentifier());
    } else if (plan instanceof UnresolvedIdentifier identifier) {
      return NameChecks.table(identifier.nameParts());
    } else if (plan instanceof UnresolvedTable table) {
      return NameChecks.table(table.multipartIdentifier());
    } else if (plan instanceof UnresolvedTableOrView table) {
      return NameChecks.table(table.multipartIdentifier());
    }
    throw Refusals.notATable("The target " + plan.nodeName());
  }

  /** The catalog or schema that a command names, or nothing if it means the current one. */
  static Optional<Name> namespace(LogicalPlan plan) {
    if (plan instanceof UnresolvedNamespace namespace) {
      List<String> parts = FromScala.list(namespace.multipartIdentifier());
      return parts.isEmpty() ? Optional.empty() : Optional.of(NameChecks.namespace(parts));
    } else if (plan instanceof CurrentNamespace$) {
      return Optional.empty();
    }
    throw Refusals.notATable("The target " + plan.nodeName());
  }
}
