package io.junction.spark.view;

import static java.util.Objects.requireNonNull;

import io.junction.spark.JunctionCatalog;
import io.junction.spark.Refusal;
import io.junction.spark.Scala;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.SparkSqlParser;
import scala.Option;

/**
 * Makes a statement's temporary views in its session. Each is analyzed at once, in its own
 * namespace and among the views that it uses. In a view that Spark keeps as text, Iceberg would
 * look a lasting view's name up in the reader's namespace.
 */
public final class SessionViews {
  private final SparkSession session;
  private final SessionCatalog catalog;
  private final Map<String, TemporaryViewRelation> made = new HashMap<>();

  public SessionViews(SparkSession session) {
    this.session = session;
    this.catalog = session.sessionState().catalog();
  }

  public void define(ViewRequest request) {
    request.views().forEach(this::make);
    made.keySet().forEach(this::show);
    request.listed().forEach(name -> session.range(0).createOrReplaceTempView(quoted(name)));
    if (!request.values().isEmpty()) {
      Dataset.ofRows(session, rowsOf(request.values())).createOrReplaceTempView(ViewRequest.VALUES);
    }
  }

  private void make(ViewRequest.View view) {
    Map<String, String> settings = new HashMap<>(view.settings());
    settings.put("spark.sql.defaultCatalog", view.catalog());
    settings.put(JunctionCatalog.CURRENT_SCHEMA, view.schema());
    view.uses().forEach(this::show);
    under(settings, () -> made.put(view.name(), analyzed(view)));
    view.uses().forEach(catalog::dropTempView);
  }

  private TemporaryViewRelation analyzed(ViewRequest.View view) {
    Dataset<Row> query = named(session.sql(view.query()), view);
    query.createOrReplaceTempView(quoted(view.name()));
    TemporaryViewRelation stored = catalog.getRawTempView(view.name()).get();
    catalog.dropTempView(view.name());
    // Spark stores references in place of the tables, and fails to resolve them in a MERGE.
    return new TemporaryViewRelation(
        stored.tableMeta(), Option.apply(query.queryExecution().analyzed()));
  }

  private void show(String name) {
    catalog.createTempView(name, requireNonNull(made.get(name)), true);
  }

  private static Dataset<Row> named(Dataset<Row> query, ViewRequest.View view) {
    int given = query.schema().length();
    if (view.columns().isEmpty()) {
      return query;
    } else if (view.columns().size() != given) {
      throw new Refusal(
          "21S01",
          "The temporary view %s names %s columns, and its query gives %s. Define it again."
              .formatted(view.name(), view.columns().size(), given));
    }
    return query.toDF(view.columns().toArray(String[]::new));
  }

  private void under(Map<String, String> settings, Runnable work) {
    scala.collection.Map<String, String> before = session.conf().getAll();
    try {
      settings.forEach((key, value) -> session.conf().set(key, value));
      work.run();
    } finally {
      for (String key : settings.keySet()) {
        if (before.contains(key)) {
          session.conf().set(key, before.apply(key));
        } else {
          session.conf().unset(key);
        }
      }
    }
  }

  /** Holds one clause's parse tree at a time. */
  private LogicalPlan rowsOf(List<String> clauses) {
    // Not the session's parser: Iceberg's search for its own commands can stall on strings.
    SparkSqlParser parser = new SparkSqlParser();
    List<InternalRow> rows = new ArrayList<>();
    List<Attribute> columns = List.of();
    for (String clause : clauses) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException("The statement was stopped");
      }
      LocalRelation group =
          (LocalRelation)
              Dataset.ofRows(session, parser.parsePlan(clause)).queryExecution().optimizedPlan();
      rows.addAll(Scala.list(group.data()));
      columns = Scala.list(group.output()).stream().map(c -> c.withNullability(true)).toList();
    }
    return new LocalRelation(Scala.seq(columns), Scala.seq(rows), false, Option.empty());
  }

  private static String quoted(String name) {
    return "`" + name.replace("`", "``") + "`";
  }
}
