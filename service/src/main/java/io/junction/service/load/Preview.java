package io.junction.service.load;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.commit.SqlTypes;
import io.junction.contract.QueryResult;
import io.junction.service.read.RowJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * What a new table would hold.
 *
 * @param result its columns and first rows
 * @param rows how many it would have in all
 */
public record Preview(QueryResult result, long rows, List<String> warnings) {
  private static final int MAX_ROWS = 20;
  private static final int MAX_CHARACTERS = 1_000_000;

  /** Reads every row as the load does, so that it refuses the same files. */
  static Preview of(NewTable table) throws IOException {
    List<Types.NestedField> columns = table.schema().columns();
    Sample sample = new Sample(columns);
    TypedFile.read(table.file(), table.schema(), List.of(), sample);
    sample.chunks.finish();
    List<QueryResult.Column> described =
        columns.stream()
            .map(c -> new QueryResult.Column(c.name(), SqlTypes.ddl(c.type())))
            .toList();
    boolean truncated = sample.count > sample.first.size();
    return new Preview(
        new QueryResult(described, sample.first, null, sample.count, truncated),
        sample.count,
        table.warnings());
  }

  private static final class Sample implements RowSink {
    private final List<Types.NestedField> columns;
    private final Chunks chunks = new Chunks((chunk, number) -> {});
    private final List<List<JsonNode>> first = new ArrayList<>();
    private long characters;
    private long count;

    Sample(List<Types.NestedField> columns) {
      this.columns = columns;
    }

    /** A new table has its columns in the order in which the file first names them. */
    @Override
    public void add(long line, List<Types.NestedField> named, List<@Nullable Object> values) {
      chunks.add(CellTexts.ofRow(named, values));
      count++;
      if (first.size() < MAX_ROWS && characters < MAX_CHARACTERS) {
        List<JsonNode> row =
            IntStream.range(0, columns.size())
                .mapToObj(
                    i ->
                        RowJson.of(columns.get(i).type(), i < values.size() ? values.get(i) : null))
                .toList();
        characters += row.toString().length();
        first.add(row);
      }
    }
  }
}
