package io.junction.service.bridge;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.junction.contract.QueryResult;
import java.util.List;

/** Takes a query's result as Spark sends it. */
public interface RowSink {
  void columns(List<QueryResult.Column> columns);

  void row(ArrayNode values);
}
