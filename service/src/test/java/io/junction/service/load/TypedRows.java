package io.junction.service.load;

import static java.util.stream.Collectors.joining;

import io.junction.commit.SqlTypes;
import io.junction.contract.FileOptions;
import io.junction.contract.LoadMode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** Reads a file as a load would. */
final class TypedRows {
  private TypedRows() {}

  /**
   * What a load with mode=create makes.
   *
   * @param columns as in {@code id BIGINT, name STRING}
   */
  record Created(String columns, List<String> rows, List<String> warnings) {}

  static SourceFile open(byte[] file, FileOptions options, SizeLimit limit, boolean newTable)
      throws IOException {
    ReceivedFile received = new ReceivedFile(() -> new ByteArrayInputStream(file), file.length);
    return SourceFile.open(received, options, limit, newTable);
  }

  static Created create(byte[] file, FileOptions options) throws IOException {
    return create(file, options, SizeLimit.of(LoadMode.CREATE));
  }

  static Created create(byte[] file, FileOptions options, SizeLimit limit) throws IOException {
    NewTable table = NewTable.infer(open(file, options, limit, true));
    return new Created(
        table.schema().columns().stream()
            .map(column -> column.name() + " " + SqlTypes.ddl(column.type()))
            .collect(joining(", ")),
        read(table.file(), table.schema()),
        table.warnings());
  }

  /** The rows in the table's order of columns, as in {@code 1|ana|null}. */
  static List<String> read(byte[] file, FileOptions options, Schema schema, String... key)
      throws IOException {
    return read(open(file, options, SizeLimit.of(LoadMode.APPEND), false), schema, key);
  }

  private static List<String> read(SourceFile file, Schema schema, String... key)
      throws IOException {
    List<List<String>> rows = new ArrayList<>();
    List<Types.NestedField> columns =
        // As in a dry run, so that every value of every test must also be fit to show.
        new FirstRows()
            .read(
                file,
                schema,
                Stream.of(key).map(schema::findField).toList(),
                (line, named, values) -> rows.add(CellTexts.ofRow(named, values)));
    return rows.stream()
        .map(
            row ->
                schema.columns().stream()
                    .map(columns::indexOf)
                    .map(i -> i < 0 || i >= row.size() ? null : row.get(i))
                    .collect(joining("|")))
        .toList();
  }
}
