package io.junction.service.read;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.junction.commit.SqlTypes;
import io.junction.commit.changes.DefinitionChange;
import io.junction.commit.changes.FileDiff;
import io.junction.commit.changes.ReadBudget;
import io.junction.commit.changes.RowReader;
import io.junction.commit.changes.RowSet;
import io.junction.commit.changes.Span;
import io.junction.commit.changes.Unmatched;
import io.junction.contract.Json;
import io.junction.contract.QueryResult;
import io.junction.engine.RowSink;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The rows that a span of snapshots removed from a table and added to it, as a result. */
final class ChangedRows {
  private static final QueryResult.Column CHANGE = new QueryResult.Column("_change", "STRING");

  private final RowReader reader;
  private final Schema before;
  private final Schema after;
  private final Unmatched rows;

  /** Compares the files. Without a span there are no rows. */
  ChangedRows(Table table, @Nullable Span span) {
    reader = new RowReader(table, ReadBudget.full());
    after = Span.schemaAt(table, span == null ? null : span.lastId());
    if (span == null) {
      before = after;
      rows = new Unmatched(RowSet.NONE, RowSet.NONE);
    } else if (span.parentId() != null
        && span.snapshots().stream().anyMatch(DefinitionChange::replacesColumns)) {
      // Rows of other columns cannot be compared, and each is shown in its own.
      FileDiff files = span.files(reader);
      before = Span.schemaAt(table, span.parentId());
      rows = new Unmatched(RowSet.of(files.left(reader)), RowSet.of(files.arrived(reader)));
    } else {
      FileDiff files = span.files(reader);
      before = after;
      rows =
          Unmatched.of(
              reader, after, RowSet.of(files.left(reader)), RowSet.of(files.arrived(reader)));
    }
  }

  long size() {
    return rows.first().size() + rows.second().size();
  }

  /** The deleted rows, and then the inserted ones. */
  void sendTo(RowSink sink) {
    List<QueryResult.Column> columns =
        Stream.concat(columnsOf(after).stream(), columnsOf(before).stream()).distinct().toList();
    sink.columns(Stream.concat(Stream.of(CHANGE), columns.stream()).toList());
    send("delete", rows.first(), before, columns, sink);
    send("insert", rows.second(), after, columns, sink);
  }

  private void send(
      String change, RowSet set, Schema schema, List<QueryResult.Column> shown, RowSink sink) {
    List<Integer> places = shown.stream().map(columnsOf(schema)::indexOf).toList();
    for (RowSet.Part part : set.parts()) {
      reader.read(
          part,
          schema,
          (row, position) -> {
            ArrayNode values = Json.mapper().createArrayNode().add(change);
            for (int at : places) {
              values.add(
                  at < 0
                      ? values.nullNode()
                      : RowJson.of(schema.columns().get(at).type(), row.get(at)));
            }
            sink.row(values);
          });
    }
  }

  private static List<QueryResult.Column> columnsOf(Schema schema) {
    return schema.columns().stream()
        .map(column -> new QueryResult.Column(column.name(), SqlTypes.ddl(column.type())))
        .toList();
  }
}
