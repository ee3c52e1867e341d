package io.junction.port;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import io.junction.contract.AffectedRows;
import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import io.junction.contract.Waiting;
import io.junction.port.result.Cursor;
import io.junction.port.result.ListedRows;
import io.junction.service.result.Rows;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

/** A statement's progress as lines, which clients fetch like rows. */
final class Log {
  private static final int MAX_PROGRESS_LINES = 50;

  private final List<String> lines = new ArrayList<>();
  private final Cursor cursor;
  private int read;

  Log() {
    cursor = new Cursor(new Lines(), ZoneOffset.UTC);
  }

  /** Notes what is new about the statement. Its end is told once. */
  void note(Statement statement) {
    String prefix = "Statement " + statement.id() + ": ";
    if (lines.isEmpty() && statement.replayed()) {
      lines.add(prefix + "joined, since it was sent before");
    }
    if (statement.ended()) {
      statement.warnings().forEach(warning -> lines.add(prefix + "warning: " + warning));
      lines.add(prefix + end(statement));
      return;
    }
    Waiting waiting = statement.waiting();
    String line =
        prefix
            + (waiting == null
                ? "running, at step " + statement.step().code()
                : "waiting. " + waiting.detail());
    if (lines.size() < MAX_PROGRESS_LINES && !line.equals(Iterables.getLast(lines, null))) {
      lines.add(line);
    }
  }

  Cursor cursor() {
    return cursor;
  }

  private static String end(Statement statement) {
    AffectedRows rows = statement.affectedRows();
    return statement.state().code()
        + (statement.outcome() == null ? "" : ", " + statement.outcome().code())
        + (rows == null
            ? ""
            : ", rows inserted %s, updated %s, deleted %s"
                .formatted(rows.inserted(), rows.updated(), rows.deleted()));
  }

  private final class Lines implements Rows {
    @Override
    public List<QueryResult.Column> columns() {
      return List.of(new QueryResult.Column("operation_log", "STRING"));
    }

    @Override
    public List<List<JsonNode>> next(int maxRows) {
      List<List<JsonNode>> rows =
          lines.stream().skip(read).limit(maxRows).map(line -> ListedRows.row(line)).toList();
      read += rows.size();
      return rows;
    }

    @Override
    public void rewind() {
      read = 0;
    }
  }
}
