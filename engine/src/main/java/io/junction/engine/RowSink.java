package io.junction.engine;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.junction.contract.QueryResult;
import java.util.List;

/** Takes a query's result as the engine sends it. */
public interface RowSink {
  default void columns(List<QueryResult.Column> columns) {}

  void row(ArrayNode values);
}
