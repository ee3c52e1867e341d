package io.junction.spark.filter;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BatchScan;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.expressions.ResidualEvaluator;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.spark.SparkV2Filters;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files that a condition deletes without reading them. All of a file's rows match if a
 * scan for the rows that do not match would skip it, so this proof rests on {@link Widening} too.
 */
public final class WholeFiles {
  private final Table table;
  private final Expression matching;
  private final Expression others;
  private final Expression othersByPartition;
  private final Map<Integer, ResidualEvaluator> residuals = new HashMap<>();
  private final Map<Integer, Evaluator> partitions = new HashMap<>();

  private WholeFiles(Table table, Predicate condition) {
    Widening widening = new Widening(table, table.schema());
    this.table = table;
    matching = SparkV2Filters.convert(widening.matching(condition));
    others = SparkV2Filters.convert(widening.notMatching(condition));
    othersByPartition = SparkV2Filters.convert(widening.forPartitions().notMatching(condition));
  }

  /** The files with the rows that meet all conditions. Empty if one may hold other rows too. */
  public static Optional<List<FileScanTask>> matching(
      Table table, @Nullable Long snapshotId, Predicate... conditions) {
    Predicate all = List.of(conditions).stream().reduce(Predicates.ALL, Predicates::and);
    return snapshotId == null
        ? Optional.of(List.of())
        : new WholeFiles(table, all).find(snapshotId);
  }

  private Optional<List<FileScanTask>> find(long snapshotId) {
    BatchScan scan =
        table.newBatchScan().useSnapshot(snapshotId).filter(matching).ignoreResiduals();
    List<String> columns =
        Binder.boundReferences(table.schema().asStruct(), List.of(others), true).stream()
            .map(table.schema()::findColumnName)
            .toList();
    List<FileScanTask> files = new ArrayList<>();
    try (CloseableIterable<ScanTask> tasks =
        (columns.isEmpty() ? scan : scan.includeColumnStats(columns)).planFiles()) {
      for (ScanTask task : tasks) {
        if (mayHoldOthers(task.asFileScanTask().file())) {
          return Optional.empty();
        }
        files.add(task.asFileScanTask());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Optional.of(files);
  }

  private boolean mayHoldOthers(DataFile file) {
    PartitionSpec spec = requireNonNull(table.specs().get(file.specId()));
    Evaluator partition =
        partitions.computeIfAbsent(
            file.specId(),
            id ->
                new Evaluator(
                    spec.partitionType(), Projections.inclusive(spec).project(othersByPartition)));
    if (!partition.eval(file.partition())) {
      return false;
    }
    Expression residual =
        residuals
            .computeIfAbsent(file.specId(), id -> ResidualEvaluator.of(spec, others, true))
            .residualFor(file.partition());
    return new InclusiveMetricsEvaluator(table.schema(), residual).eval(file);
  }
}
