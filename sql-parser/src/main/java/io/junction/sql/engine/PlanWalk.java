package io.junction.sql.engine;

import io.junction.sql.facts.Name;
import io.junction.sql.facts.SqlRefusal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.RelationTimeTravel;
import org.apache.spark.sql.catalyst.analysis.UnresolvedEventTimeWatermark;
import org.apache.spark.sql.catalyst.analysis.UnresolvedExecuteImmediate;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedGenerator;
import org.apache.spark.sql.catalyst.analysis.UnresolvedInlineTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableValuedFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Call;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.CompoundPlanStatement;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoDir;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.ParsedStatement;
import org.apache.spark.sql.catalyst.plans.logical.ScriptTransformation;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.Product;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Finds the sources and functions in a query or expression. It follows every field of every node,
 * not only those that Spark calls children, so a new kind of node can hide nothing.
 */
final class PlanWalk {
  /** The only leaves that may give a query its rows. */
  static final Set<Class<?>> SOURCES =
      Set.of(
          UnresolvedRelation.class,
          RelationTimeTravel.class,
          UnresolvedTableValuedFunction.class,
          UnresolvedInlineTable.class,
          OneRowRelation.class);

  private final FactsBuilder found;
  private final Budget budget;
  private int hiddenDepth;

  PlanWalk(FactsBuilder found, Budget budget) {
    this.found = found;
    this.budget = budget;
  }

  /** Whether a node does more than transform the rows of its children. */
  static boolean isCommand(Class<?> node) {
    return Stream.of(
            Command.class,
            ParsedStatement.class,
            CompoundPlanStatement.class,
            InsertIntoDir.class,
            Call.class,
            UnresolvedExecuteImmediate.class,
            org.apache.spark.sql.execution.datasources.CreateTable.class)
        .anyMatch(kind -> kind.isAssignableFrom(node));
  }

  void visit(@Nullable Object value, CteScope scope) {
    if (value instanceof Literal || value instanceof DataType) {
      return;
    }
    budget.descend();
    try {
      if (value instanceof LogicalPlan plan) {
        plan(plan, scope);
      } else if (value instanceof Expression expression) {
        expression(expression, scope);
      } else {
        contents(value, item -> visit(item, scope));
      }
    } catch (SqlRefusal refusal) {
      throw value instanceof TreeNode<?> node ? Refusals.at(node, refusal) : refusal;
    }
    budget.ascend();
  }

  /** Visits the definitions of a WITH clause and returns the scope of its body. */
  CteScope define(UnresolvedWith with, CteScope outer) {
    CteScope scope = outer;
    for (var cte : FromScala.list(with.cteRelations())) {
      CteScope including = scope.with(cte._1());
      found.cteNames.add(cte._1());
      visit(cte._2(), with.allowRecursion() ? including : scope);
      scope = including;
    }
    return scope;
  }

  private void plan(LogicalPlan plan, CteScope scope) {
    check(plan);
    if (plan instanceof UnresolvedWith with) {
      visit(with.child(), define(with, scope));
    } else if (plan instanceof UnresolvedRelation relation) {
      checkPlain(relation);
      if (!scope.hides(relation.multipartIdentifier())) {
        Name name = NameChecks.table(relation.multipartIdentifier());
        found.sources.add(name);
        if (hiddenDepth > 0) {
          found.unanchored.add(name);
        }
      }
    } else {
      List<Object> inScope = new ArrayList<>(FromScala.list(plan.children()));
      inScope.addAll(FromScala.list(plan.expressions()));
      fields(plan, inScope, scope);
    }
  }

  private static void check(LogicalPlan plan) {
    if (plan instanceof InsertIntoDir) {
      throw Refusals.notAllowed("INSERT OVERWRITE DIRECTORY", "Write to a table.");
    }
    if (isCommand(plan.getClass())) {
      throw Alternatives.refusal(plan);
    }
    if (plan instanceof ScriptTransformation) {
      throw Refusals.notAllowed(
          "TRANSFORM … USING",
          "It runs a program on the engine. Use the functions that SHOW FUNCTIONS lists.");
    }
    if (plan instanceof UnresolvedEventTimeWatermark) {
      throw streaming();
    }
    if (plan instanceof UnresolvedTableValuedFunction function) {
      if (function.isStreaming()) {
        throw streaming();
      }
      NameChecks.checkTableFunction(FromScala.list(function.name()));
    }
    if (plan.children().isEmpty() && !SOURCES.contains(plan.getClass())) {
      throw Refusals.notATable("The source " + plan.nodeName());
    }
  }

  /** Refuses a table reference that says how to read or write the table. */
  static void checkPlain(UnresolvedRelation relation) {
    if (relation.isStreaming()) {
      throw streaming();
    }
    // The parser itself adds one option to the target of a write.
    String own = UnresolvedRelation.REQUIRED_WRITE_PRIVILEGES();
    if (relation.options().keySet().stream().anyMatch(key -> !key.equalsIgnoreCase(own))) {
      throw Refusals.notAllowed(
          "WITH (…) after a table's name",
          "Remove the options. To read an older state, use VERSION AS OF or TIMESTAMP AS OF.");
    }
  }

  private static SqlRefusal streaming() {
    return Refusals.notAllowed("A streaming read", "Remove STREAM and WATERMARK.");
  }

  private void expression(Expression expression, CteScope scope) {
    if (expression instanceof UnresolvedFunction function) {
      call(FromScala.list(function.nameParts()));
    } else if (expression instanceof UnresolvedGenerator generator) {
      NameChecks.checkTableFunction(FromScala.list(generator.name().nameParts()));
    }
    List<Object> inScope = new ArrayList<>(FromScala.list(expression.children()));
    if (expression instanceof SubqueryExpression subquery) {
      inScope.add(subquery.plan());
    }
    fields(expression, inScope, scope);
  }

  private void call(List<String> function) {
    NameChecks.checkCall(function);
    NameChecks.catalogOf(function).ifPresent(found.namespaces::add);
  }

  /**
   * Spark replaces CTE names only along children, expressions and subqueries. In any other field,
   * such as a WINDOW clause or the table of a time travel, the same name means the real table.
   */
  private void fields(Product node, List<Object> inScope, CteScope scope) {
    Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Object part : inScope) {
      if (!(part instanceof Literal) && visited.add(part)) {
        visit(part, scope);
      }
    }
    CollectionConverters.asJava(node.productIterator())
        .forEachRemaining(field -> hidden(field, visited));
  }

  private void hidden(@Nullable Object value, Set<Object> visited) {
    if (value instanceof LogicalPlan || value instanceof Expression) {
      if (!visited.contains(value)) {
        hiddenDepth++;
        visit(value, CteScope.NONE);
        hiddenDepth--;
      }
    } else if (!(value instanceof DataType)) {
      contents(value, item -> hidden(item, visited));
    }
  }

  private static void contents(@Nullable Object value, Consumer<Object> action) {
    if (value instanceof scala.collection.Iterable<?> items) {
      CollectionConverters.asJava(items.iterator()).forEachRemaining(action);
    } else if (value instanceof Product product) {
      CollectionConverters.asJava(product.productIterator()).forEachRemaining(action);
    } else if (value instanceof Iterable<?> items) {
      items.forEach(action);
    } else if (value instanceof Map<?, ?> entries) {
      entries.values().forEach(action);
    } else if (value instanceof Object[] items) {
      Arrays.asList(items).forEach(action);
    } else if (value instanceof scala.Function0<?>
        || value instanceof scala.Function1<?, ?>
        || value instanceof scala.Function2<?, ?, ?>) {
      throw Refusals.notAllowed(
          "A part of the statement that is only known when it runs", "Write its names out.");
    }
  }
}
