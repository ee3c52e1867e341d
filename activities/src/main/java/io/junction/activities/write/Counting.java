package io.junction.activities.write;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.junction.activities.bridge.RowSink;
import io.junction.activities.bridge.SparkSession;
import io.junction.activities.gate.Scope;
import io.junction.catalog.Lake;
import io.junction.catalog.face.ViewDefinitions;
import io.junction.catalog.fence.RowCounts;
import io.junction.contract.Parameters;
import io.junction.contract.QueryResult;
import io.junction.ledger.Store;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.RowCount;
import io.junction.sql.SqlParser;
import io.junction.sql.facts.RowQuery;
import io.junction.sql.facts.Verb;
import io.junction.workflows.write.Claim;
import io.junction.workflows.write.EngineReport;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** Prepares an attempt so that the face can tell exactly how many rows its commit changes. */
final class Counting {
  private static final Set<Verb> CHANGE_ROWS =
      EnumSet.of(Verb.UPDATE, Verb.DELETE, Verb.TRUNCATE, Verb.INSERT_OVERWRITE, Verb.MERGE);

  private final Store store;
  private final SqlParser parser;
  private final Claim claim;
  private final Scope scope;
  private final Optional<TableMetadata> table;

  Counting(Lake lake, SqlParser parser, Claim claim, Scope scope) {
    this.claim = claim;
    this.store = lake.store();
    this.parser = parser;
    this.scope = scope;
    table =
        Optional.ofNullable(scope.target())
            .filter(target -> CHANGE_ROWS.contains(scope.facts().verb()))
            .map(target -> lake.upstream().loadFor(claim.operationId(), claim.attempt(), target));
  }

  /**
   * To distribute by range Spark first samples its input, and a MERGE would count those rows again.
   * Distributed by hash, each file is still sorted.
   */
  Map<String, String> sessionSettings() {
    return scope.facts().verb() == Verb.MERGE && table.filter(Counting::byRange).isPresent()
        ? Map.of("spark.sql.iceberg.distribution-mode", "hash")
        : Map.of();
  }

  /**
   * Runs the count query if the statement needs one. The session keeps the tables that it has
   * loaded, so the statement then reads the same snapshots.
   *
   * @return the attempt's report, if it ends here
   */
  Optional<EngineReport> count(SparkSession session, Parameters parameters, BooleanSupplier goOn) {
    if (table.filter(t -> RowCounts.needsQuery(scope.facts().verb().label(), t)).isEmpty()) {
      return Optional.empty();
    }
    RowQuery query = parser.rowQuery(scope.sql());
    RowQuery.Stability stability = stabilityWithViews(query);
    OneRow answer = new OneRow();
    // A count that Spark rejects stays unknown, and the statement gives its own error.
    if (stability != RowQuery.Stability.NEVER
        && session.query(requireNonNull(query.sql()), parameters, 1, answer, goOn)
            instanceof EngineReport.Interrupted interrupted) {
      return Optional.of(interrupted);
    }
    ArrayNode row = answer.values;
    store
        .attempts()
        .counted(
            claim,
            new RowCount(
                row == null ? null : row.get(0).asLong(),
                table.map(TableMetadata::currentSnapshot).map(Snapshot::snapshotId).orElse(null),
                row == null || stability == RowQuery.Stability.ALWAYS
                    ? null
                    : Instant.EPOCH.plus(Duration.ofDays(row.get(1).asLong() + 1))));
    return Optional.empty();
  }

  private RowQuery.Stability stabilityWithViews(RowQuery query) {
    return scope.datasets().stream()
        .filter(Dataset::isView)
        .map(view -> parser.rowQuery(ViewDefinitions.of(store, view).sql()).stability())
        .reduce(query.stability(), (one, other) -> Collections.max(List.of(one, other)));
  }

  private static boolean byRange(TableMetadata table) {
    String mode =
        table.property(
            TableProperties.MERGE_DISTRIBUTION_MODE,
            table.property(
                TableProperties.WRITE_DISTRIBUTION_MODE,
                table.sortOrder().isSorted() ? "range" : ""));
    return mode.equalsIgnoreCase("range");
  }

  private static final class OneRow implements RowSink {
    private volatile @Nullable ArrayNode values;

    @Override
    public void columns(List<QueryResult.Column> columns) {}

    @Override
    public void row(ArrayNode row) {
      values = row;
    }
  }
}
