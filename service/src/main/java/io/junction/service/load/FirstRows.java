package io.junction.service.load;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.junction.commit.SqlTypes;
import io.junction.contract.QueryResult;
import io.junction.service.read.RowJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Keeps a file's first rows while it is read, as a dry run shows them. */
public final class FirstRows {
  private static final int MAX_ROWS = 20;
  private static final int MAX_CHARACTERS = 1_000_000;

  private volatile @Nullable QueryResult result;

  /** The file's columns and first rows, once all of it has been read. */
  public @Nullable QueryResult result() {
    return result;
  }

  /** As {@link TypedFile#read}. */
  List<Types.NestedField> read(
      SourceFile file, Schema schema, List<Types.NestedField> key, RowSink sink)
      throws IOException {
    Sample sample = new Sample(sink);
    List<Types.NestedField> columns = TypedFile.read(file, schema, key, sample);
    result =
        new QueryResult(
            columns.stream()
                .map(column -> new QueryResult.Column(column.name(), SqlTypes.ddl(column.type())))
                .toList(),
            sample.rows.stream().map(row -> padded(row, columns.size())).toList(),
            null,
            sample.count,
            sample.count > sample.rows.size());
    return columns;
  }

  /** A later row may be the first to have a column. */
  private static List<JsonNode> padded(List<JsonNode> row, int width) {
    return IntStream.range(0, width)
        .mapToObj(i -> i < row.size() ? row.get(i) : NullNode.getInstance())
        .toList();
  }

  private static final class Sample implements RowSink {
    private final RowSink next;
    private final List<List<JsonNode>> rows = new ArrayList<>();
    private long characters;
    private long count;

    Sample(RowSink next) {
      this.next = next;
    }

    @Override
    public void add(long line, List<Types.NestedField> columns, List<@Nullable Object> values) {
      count++;
      if (rows.size() < MAX_ROWS && characters < MAX_CHARACTERS) {
        List<JsonNode> row =
            IntStream.range(0, values.size())
                .mapToObj(i -> RowJson.of(columns.get(i).type(), values.get(i)))
                .toList();
        characters += row.toString().length();
        rows.add(row);
      }
      next.add(line, columns, values);
    }
  }
}
