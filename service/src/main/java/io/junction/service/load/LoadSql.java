package io.junction.service.load;

import static java.util.stream.Collectors.joining;

import io.junction.commit.SparkTypes;
import io.junction.contract.Task;
import io.junction.contract.Text;
import io.junction.ledger.dataset.Uploads;
import io.junction.service.gate.Resolver;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The statement that a load runs. It reads the staged rows from a view of its Spark session. */
public final class LoadSql {
  /** A temporary view hides a table of its name, so it has a name that no table can have. */
  static final String VIEW = "`upload+rows`";

  private LoadSql() {}

  /** What the ledger shows as a load's SQL. It depends on the request alone. */
  public static String label(Task.Load load) {
    return Text.oneLine(
        "-- "
            + load.mode().code()
            + " a file into "
            + load.table()
            + (load.key().isEmpty() ? "" : " by " + String.join(", ", load.key()))
            + ", SHA-256 "
            + load.sha256());
  }

  /**
   * The statement. Before the file is staged it has a stand-in for the file's columns, and needs
   * the same privileges.
   */
  public static String of(Task.Load load, Optional<Uploads.Manifest> staged) {
    String table =
        Resolver.parse(load.table()).parts().stream().map(SparkTypes::quote).collect(joining("."));
    List<String> columns =
        staged
            .map(m -> m.columns().stream().map(Uploads.Column::name).toList())
            .orElse(List.of("column"));
    List<String> key = staged.map(Uploads.Manifest::key).orElse(columns);
    String list = " (" + each(columns, name -> name, ", ") + ")";
    return switch (load.mode()) {
      case APPEND -> "INSERT INTO " + table + list + " SELECT * FROM " + VIEW;
      case REPLACE -> "INSERT OVERWRITE TABLE " + table + list + " SELECT * FROM " + VIEW;
      case UPSERT ->
          "MERGE INTO "
              + table
              + " AS _target USING "
              + VIEW
              + " AS _upload ON "
              + each(key, name -> "_target." + name + " = _upload." + name, " AND ")
              + " WHEN MATCHED THEN UPDATE SET "
              + each(columns, name -> "_target." + name + " = _upload." + name, ", ")
              + " WHEN NOT MATCHED THEN INSERT"
              + list
              + " VALUES ("
              + each(columns, name -> "_upload." + name, ", ")
              + ")";
    };
  }

  /** The SQL for one cell of a staged row, which may be shorter. */
  static String cell(int place) {
    return "get(cells, " + place + ")";
  }

  /** The query behind {@link #VIEW}, over views that each hold a chunk's lines. */
  static String view(Uploads.Manifest manifest) {
    return "SELECT "
        + manifest.columns().stream()
            .map(c -> c.expression() + " AS " + SparkTypes.quote(c.name()))
            .collect(joining(", "))
        + " FROM (SELECT explode(from_json(line, 'ARRAY<ARRAY<STRING>>', map('mode', 'FAILFAST'))) AS cells FROM ("
        + IntStream.range(0, manifest.chunks())
            .mapToObj(i -> "SELECT line FROM " + chunkView(i))
            .collect(joining(" UNION ALL "))
        + "))";
  }

  static String chunkView(int number) {
    return "`upload+" + number + "`";
  }

  private static String each(List<String> names, UnaryOperator<String> form, String between) {
    return names.stream().map(SparkTypes::quote).map(form).collect(joining(between));
  }
}
