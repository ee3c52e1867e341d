package io.junction.service.result;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.QueryResult;
import java.util.List;

/** A result that is read from its start, a batch at a time. */
public interface Rows {
  List<QueryResult.Column> columns();

  /** At most this many rows, and about 1 MiB. It is empty only at the end. */
  List<List<JsonNode>> next(int maxRows);

  void rewind();

  /** Frees what is held in memory. */
  default void release() {}
}
