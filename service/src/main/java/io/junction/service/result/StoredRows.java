package io.junction.service.result;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.QueryResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's rows, read page by page. A page that has left memory is read again. */
public final class StoredRows implements Rows {
  /** Where the pages are stored. Each call fails if its page is gone. */
  public interface Source {
    QueryResult first();

    /** Takes the {@link QueryResult#next} of the page before. */
    QueryResult at(String link);
  }

  private final HeldPages held;
  private final Source source;
  private final List<QueryResult.Column> columns;
  private @Nullable String link;
  private int read;
  private boolean ended;

  public StoredRows(QueryResult first, Source source, HeldPages held) {
    this.held = held;
    this.source = source;
    this.columns = first.columns();
    held.keep(this, first);
  }

  @Override
  public List<QueryResult.Column> columns() {
    return columns;
  }

  @Override
  public List<List<JsonNode>> next(int maxRows) {
    List<List<JsonNode>> rows = List.of();
    while (rows.isEmpty() && !ended) {
      QueryResult page = page();
      int size = page.rows().size();
      rows = page.rows().subList(read, read + Math.min(maxRows, size - read));
      read += rows.size();
      if (read == size) {
        turnTo(page.next());
        ended = link == null;
      }
    }
    return rows;
  }

  @Override
  public void rewind() {
    if (link != null || read > 0) {
      turnTo(null);
    }
    ended = false;
  }

  @Override
  public void release() {
    held.drop(this);
  }

  private void turnTo(@Nullable String next) {
    release();
    link = next;
    read = 0;
  }

  private QueryResult page() {
    QueryResult page = held.find(this);
    if (page == null) {
      page = link == null ? source.first() : source.at(link);
      held.keep(this, page);
    }
    return page;
  }
}
