package io.junction.service.load;

import static java.util.stream.Collectors.joining;

import io.junction.commit.SqlTypes;
import io.junction.contract.LoadMode;
import io.junction.contract.Task;
import io.junction.contract.Text;
import io.junction.engine.Upload;
import io.junction.ledger.dataset.Uploads;
import io.junction.service.gate.Resolver;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The statement that a load runs. It reads the staged rows from {@link Upload#VIEW}. */
public final class LoadSql {
  private LoadSql() {}

  /** What the ledger shows as a load's SQL. It depends on the request alone. */
  public static String label(Task.Load load) {
    return Text.oneLine(
        "-- %s %s%s, SHA-256 %s"
            .formatted(
                load.mode() == LoadMode.CREATE
                    ? "load a file into the new table"
                    : load.mode().code() + " a file into",
                load.table(),
                load.key().isEmpty() ? "" : " by " + String.join(", ", load.key()),
                load.sha256()));
  }

  /**
   * The statement. Before the file is staged it has a stand-in for the file's columns, and needs
   * the same privileges.
   */
  public static String of(Task.Load load, Optional<Uploads.Manifest> staged) {
    String table =
        Resolver.parse(load.table()).parts().stream().map(SqlTypes::quote).collect(joining("."));
    List<String> columns =
        staged
            .map(m -> m.columns().stream().map(Uploads.Column::name).toList())
            .orElse(List.of("column"));
    List<String> key = staged.map(Uploads.Manifest::key).orElse(columns);
    String list = " (" + each(columns, name -> name, ", ") + ")";
    return switch (load.mode()) {
      case CREATE -> "CREATE TABLE " + table + " AS SELECT * FROM " + Upload.VIEW;
      case APPEND -> "INSERT INTO " + table + list + " SELECT * FROM " + Upload.VIEW;
      case REPLACE -> "INSERT OVERWRITE TABLE " + table + list + " SELECT * FROM " + Upload.VIEW;
      case UPSERT ->
          "MERGE INTO %s AS _target USING %s AS _upload ON %s WHEN MATCHED THEN UPDATE SET %s WHEN NOT MATCHED THEN INSERT%s VALUES (%s)"
              .formatted(
                  table,
                  Upload.VIEW,
                  each(key, name -> "_target." + name + " = _upload." + name, " AND "),
                  each(columns, name -> "_target." + name + " = _upload." + name, ", "),
                  list,
                  each(columns, name -> "_upload." + name, ", "));
    };
  }

  private static String each(List<String> names, UnaryOperator<String> form, String between) {
    return names.stream().map(SqlTypes::quote).map(form).collect(joining(between));
  }
}
