package io.junction.spark.analysis;

import io.junction.spark.JunctionTable;
import io.junction.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.spark.sql.catalyst.analysis.RewriteDeleteFromTable$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceData;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.RowDeltaUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.DataSourceStrategy$;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Strategy$;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.OptionConverters;

/**
 * Plans {@code INSERT OVERWRITE … PARTITION} and {@code INSERT … REPLACE WHERE}. Files in which all
 * rows match are dropped. If any file holds other rows too, the matching files are rewritten.
 */
public final class PartialOverwrites extends Rule<LogicalPlan> {
  /** Spark's own pieces of a copy-on-write plan. */
  private static final RewriteDeleteFromTable$ SPARK = RewriteDeleteFromTable$.MODULE$;

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof Union branches) {
      // That of a multi-table INSERT.
      return branches.mapChildren(this::apply);
    }
    if (!(plan instanceof OverwriteByExpression overwrite)
        || !(overwrite.table() instanceof DataSourceV2Relation relation)
        || !(relation.table() instanceof JunctionTable table)
        || overwrite.deleteExpr().equals(Literal.TrueLiteral())
        || SubqueryExpression.hasSubquery(overwrite.deleteExpr())) {
      return plan;
    }
    Seq<Expression> condition =
        DataSourceStrategy$.MODULE$.normalizeExprs(
            Scala.seqOf(overwrite.deleteExpr()), attributes(relation.output()));
    Optional<Predicate> predicate =
        OptionConverters.toJava(DataSourceV2Strategy$.MODULE$.translateFilterV2(condition.head()));
    Optional<List<FileScanTask>> files = predicate.flatMap(table::wholeFiles);
    if (files.isEmpty()) {
      return rewriting(overwrite, relation, table.copyOnWrite());
    }
    return new OverwriteByExpression(
        with(relation, table.overwritingOnly(files.get())),
        Literal.TrueLiteral(),
        overwrite.query(),
        overwrite.writeOptions(),
        overwrite.isByName(),
        overwrite.write(),
        overwrite.analyzedQuery());
  }

  private static LogicalPlan rewriting(
      OverwriteByExpression overwrite, DataSourceV2Relation original, JunctionTable table) {
    // The query may read the target too, and each scan needs attributes of its own.
    DataSourceV2Relation target = with(original, table).newInstance();
    Function<AttributeReference, Expression> inTarget =
        column -> SPARK.resolveAttrRef(quoted(column.name()), target);
    Expression condition =
        overwrite.deleteExpr().transformUp(Scala.onEach(AttributeReference.class, inTarget));
    RowLevelOperationTable operation =
        SPARK.buildOperationTable(
            table, RowLevelOperation.Command.MERGE, CaseInsensitiveStringMap.empty());
    Seq<AttributeReference> metadata =
        SPARK.resolveRequiredMetadataAttrs(target, operation.operation());
    DataSourceV2Relation scan =
        SPARK.buildRelationWithAttrs(target, operation, metadata, Scala.seqOf());

    // No file's path is empty. But if this folded to false, Spark would drop the scan, and with it
    // the files to replace.
    Expression path = SPARK.resolveAttrRef(MetadataColumns.FILE_PATH.name(), scan);
    Expression emptyPath = new EqualTo(path, Literal.create("", DataTypes.StringType));
    Expression stays =
        new Or(new Not(new EqualNullSafe(condition, Literal.TrueLiteral())), emptyPath);
    LogicalPlan copied =
        SPARK.addOperationColumn(
            RowDeltaUtils.WRITE_WITH_METADATA_OPERATION(), new Filter(stays, scan));

    List<NamedExpression> columns = new ArrayList<>(Scala.list(overwrite.query().output()));
    for (Attribute column : Scala.list(metadata)) {
      columns.add(Plans.alias(new Literal(null, column.dataType()), column.name()));
    }
    LogicalPlan inserted =
        SPARK.addOperationColumn(
            RowDeltaUtils.WRITE_OPERATION(), Plans.project(columns, overwrite.query()));

    return new ReplaceData(
        with(target, operation),
        condition,
        new Union(Scala.seqOf(copied, inserted), false, false),
        target,
        SPARK.buildReplaceDataProjections(
            copied, attributes(target.output()), attributes(metadata)),
        Option.apply(condition),
        Option.empty());
  }

  private static Seq<Attribute> attributes(Seq<AttributeReference> references) {
    return Scala.seq(List.copyOf(Scala.list(references)));
  }

  private static String quoted(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  private static DataSourceV2Relation with(DataSourceV2Relation relation, Table table) {
    return new DataSourceV2Relation(
        table,
        relation.output(),
        relation.catalog(),
        relation.identifier(),
        relation.options(),
        relation.timeTravelSpec());
  }
}
