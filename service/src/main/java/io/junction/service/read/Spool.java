package io.junction.service.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.engine.RowSink;
import io.junction.ledger.query.Queries;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Cuts a result into pages and stores them as they come, so a worker holds one page at a time. */
final class Spool implements RowSink {
  private static final int PAGE_ROWS = 1_000;
  private static final int ROW_CHARACTERS = 16_000_000;
  private static final int PAGE_CHARACTERS = 1 << 20;

  /**
   * Where a result is cut.
   *
   * @param maxRows null for all rows
   * @param readsAll whether the rows past it are computed all the same, so that they can fail
   */
  record Cut(@Nullable Integer maxRows, boolean readsAll) {
    static final Cut NONE = new Cut(null, true);
  }

  private final Queries queries;
  private final UUID id;
  private final Reads.ResultLimit limit;
  private final long maxRows;
  private final boolean readsAll;
  private List<QueryResult.Column> columns = List.of();
  private StringJoiner page = newPage();
  private int pages;
  private int rowsInPage;
  private long rows;
  private long bytes;
  private long dropped;
  private Queries.@Nullable Query succeeded;

  /** Rows past the cut are dropped, and the result says so. */
  Spool(Queries queries, UUID id, Reads.ResultLimit limit, Cut cut) {
    this.maxRows = cut.maxRows() == null ? Long.MAX_VALUE : cut.maxRows().longValue();
    this.readsAll = cut.readsAll();
    this.queries = queries;
    this.id = id;
    this.limit = limit;
  }

  @Override
  public void columns(List<QueryResult.Column> given) {
    columns = given;
  }

  @Override
  public void row(ArrayNode values) {
    if (rows == maxRows) {
      dropped++;
      if (readsAll && rows + dropped > limit.rows()) {
        throw new JunctionException(
            ErrorCode.TOO_LARGE,
            "The query has more than %s rows. A script that writes reads its last query to the end, since that may be a check. Add a LIMIT or a filter."
                .formatted(limit.rows()));
      }
      return;
    }
    if (rowsInPage == PAGE_ROWS || page.length() > PAGE_CHARACTERS) {
      flush();
    }
    String json = Json.write(values);
    if (json.length() > ROW_CHARACTERS) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "A row of the result is over the limit of 16 million characters. Select less of its largest column.");
    }
    bytes += json.getBytes(UTF_8).length;
    if (++rows > limit.rows() || bytes > limit.bytes()) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "The result is over the limit of %s. Add a LIMIT or a filter, or store it with CREATE TABLE AS SELECT."
              .formatted(
                  rows > limit.rows() ? limit.rows() + " rows" : (limit.bytes() >> 20) + " MiB"));
    }
    page.add(json);
    rowsInPage++;
  }

  /** One more than it needs, which shows whether there are more. */
  int rowsToRead() {
    return (readsAll ? limit.rows() : (int) Math.min(maxRows, limit.rows())) + 1;
  }

  /** Stores the last page, which marks the query as succeeded. */
  void finish() {
    try {
      succeeded =
          queries.succeed(id, columns, pages, page.toString(), rows, dropped > 0).orElse(null);
    } catch (JunctionException e) {
      queries.stop(id, StatementError.of(e.code(), e.detail()));
    }
  }

  /** What the query's own principal is told, if it has succeeded and its rows fit one page. */
  Optional<Statement> answer() {
    return Optional.ofNullable(succeeded)
        .filter(query -> query.pages() == 1)
        .map(query -> Results.statement(query, Results.page(query, 0, page.toString())));
  }

  private void flush() {
    queries.addPage(id, pages++, page.toString());
    page = newPage();
    rowsInPage = 0;
  }

  private static StringJoiner newPage() {
    return new StringJoiner(",", "[", "]");
  }
}
