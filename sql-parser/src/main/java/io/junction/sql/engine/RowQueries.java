package io.junction.sql.engine;

import static java.util.stream.Collectors.joining;

import io.junction.sql.facts.RowQuery;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.misc.Interval;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.CtesContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.DeleteFromTableContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.IdentifierReferenceContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.InsertIntoReplaceWhereContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.InsertOverwriteTableContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.PartitionSpecContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.TableAliasContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.TruncateTableContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.UpdateTableContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.WhereClauseContext;
import org.apache.spark.sql.types.DataTypes;

/** Cuts a write's count query from its own text, at the offsets of its parse tree. */
final class RowQueries {
  private static final List<Class<?>> WRITES =
      List.of(
          UpdateTableContext.class,
          DeleteFromTableContext.class,
          TruncateTableContext.class,
          InsertOverwriteTableContext.class,
          InsertIntoReplaceWhereContext.class);

  /** A write stands within this many rules of the root. */
  private static final int DEEPEST_WRITE = 5;

  private RowQueries() {}

  static RowQuery of(ParserRuleContext statement, Budget budget) {
    Optional<ParserRuleContext> found = write(statement, 0);
    if (found.isEmpty()) {
      return new RowQuery(null, Stabilities.of(List.of(statement)));
    }
    ParserRuleContext write = found.get();
    Optional<ParserRuleContext> condition = child(write, WhereClauseContext.class);
    Optional<ParserRuleContext> ctes = condition.flatMap(unused -> ctesAround(write));
    String sql =
        Stream.of(
                ctes.map(RowQueries::text),
                Optional.of("SELECT count(*), unix_date(current_date()) FROM"),
                child(write, IdentifierReferenceContext.class).map(RowQueries::text),
                child(write, TableAliasContext.class).map(RowQueries::text),
                condition.map(RowQueries::text),
                partitions(write, budget))
            .flatMap(Optional::stream)
            .collect(joining("\n"));
    return new RowQuery(
        sql, Stabilities.of(Stream.concat(ctes.stream(), condition.stream()).toList()));
  }

  private static Optional<ParserRuleContext> write(ParserRuleContext node, int depth) {
    if (WRITES.contains(node.getClass())) {
      return Optional.of(node);
    }
    return node.getRuleContexts(ParserRuleContext.class).stream()
        .filter(child -> depth < DEEPEST_WRITE)
        .flatMap(child -> write(child, depth + 1).stream())
        .findFirst();
  }

  private static Optional<ParserRuleContext> ctesAround(ParserRuleContext node) {
    return Optional.ofNullable(node.getParent())
        .flatMap(parent -> child(parent, CtesContext.class).or(() -> ctesAround(parent)));
  }

  /** A partition that is named with a value is overwritten alone. */
  private static Optional<String> partitions(ParserRuleContext write, Budget budget) {
    PartitionSpecContext spec = write.getRuleContext(PartitionSpecContext.class, 0);
    if (spec == null) {
      return Optional.empty();
    }
    StringJoiner where = new StringJoiner(" AND ", "WHERE ", "").setEmptyValue("");
    Scala.map(new BoundedAstBuilder(budget).visitPartitionSpec(spec))
        .forEach(
            (column, value) -> {
              if (value.isDefined()) {
                where.add(
                    "`%s` <=> %s"
                        .formatted(
                            column.replace("`", "``"),
                            Literal.create(value.get(), DataTypes.StringType).sql()));
              }
            });
    return Optional.of(where.toString());
  }

  private static Optional<ParserRuleContext> child(
      ParserRuleContext parent, Class<? extends ParserRuleContext> type) {
    return Optional.<ParserRuleContext>ofNullable(parent.getRuleContext(type, 0))
        .filter(child -> child.getChildCount() > 0);
  }

  private static String text(ParserRuleContext node) {
    return node.getStart()
        .getInputStream()
        .getText(Interval.of(node.getStart().getStartIndex(), node.getStop().getStopIndex()));
  }
}
