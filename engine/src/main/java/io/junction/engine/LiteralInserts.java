package io.junction.engine;

import io.junction.contract.Parameters;
import io.junction.engine.spark.ListItems;
import io.junction.engine.spark.Literals;
import io.junction.sql.SqlParser;
import io.junction.sql.facts.Evaluation;
import io.junction.sql.facts.TableColumns;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the rows that Spark would make of an INSERT INTO … VALUES, without a Spark server. */
@Singleton
public final class LiteralInserts {
  private static final Logger LOG = LoggerFactory.getLogger(LiteralInserts.class);

  /** What the rows of all the worker's INSERTs may take at once. */
  private static final int MAX_BYTES = 48 << 20;

  private final SqlParser parser;
  private final Semaphore freeBytes = new Semaphore(MAX_BYTES);

  @Inject
  public LiteralInserts(SqlParser parser) {
    this.parser = parser;
    var unused = parser.warmUpEvaluation();
  }

  /** False for the first seconds of a worker's life, in which {@link #withRows} would block. */
  public boolean isReady() {
    return parser.warmUpEvaluation().isDone();
  }

  /** False if it was no longer wanted first. */
  public boolean awaitReady(BooleanSupplier wanted) {
    try {
      Polling.await(parser.warmUpEvaluation(), wanted);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException e) {
      LOG.debug("The evaluation cannot be loaded, as each INSERT will report", e);
    }
    return isReady();
  }

  /**
   * Hands the statement's rows to {@code write}, which must not keep them.
   *
   * @param sql the caller's own text
   * @return empty if the statement is left to Spark, as every one that fails is
   */
  public <T> Optional<T> withRows(
      String sql,
      Parameters parameters,
      String user,
      TableMetadata table,
      Function<List<Record>, Optional<T>> write) {
    if (!(evaluate(sql, parameters, user, table) instanceof Evaluation.Rows rows)) {
      return Optional.empty();
    }
    // They are held in two forms.
    int bytes = Math.toIntExact(2 * rows.bytes());
    if (!freeBytes.tryAcquire(bytes)) {
      return Optional.empty();
    }
    try {
      return TableRecords.of(table, rows).flatMap(write);
    } finally {
      freeBytes.release(bytes);
    }
  }

  private Evaluation evaluate(String sql, Parameters parameters, String user, TableMetadata table) {
    TableColumns columns =
        new TableColumns(SchemaParser.toJson(table.schema()), partitionColumns(table));
    try {
      return parser.evaluate(
          sql, ListItems.names(parameters), Literals.arguments(parameters), columns, user);
    } catch (IllegalStateException e) {
      LOG.warn("An INSERT goes to Spark because the worker cannot evaluate it", e);
      return new Evaluation.Declined("The evaluation is broken");
    }
  }

  private static List<String> partitionColumns(TableMetadata table) {
    return table.schema().columns().stream()
        .filter(column -> table.spec().identitySourceIds().contains(column.fieldId()))
        .map(Types.NestedField::name)
        .toList();
  }
}
