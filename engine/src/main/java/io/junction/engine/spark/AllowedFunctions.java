package io.junction.engine.spark;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.junction.contract.QueryResult;
import io.junction.engine.RowSink;
import io.junction.engine.Scope;
import io.junction.sql.facts.Functions;
import io.junction.sql.facts.Verb;
import java.util.List;

/** Leaves the functions that the gate refuses out of what SHOW FUNCTIONS answers. */
final class AllowedFunctions implements RowSink {
  private final RowSink next;
  private boolean listsFunctions;

  private AllowedFunctions(RowSink next) {
    this.next = next;
  }

  static RowSink before(RowSink sink, Scope scope) {
    return scope.facts().verb() == Verb.SHOW ? new AllowedFunctions(sink) : sink;
  }

  /** No other SHOW has this column, and none has one that a user names. */
  @Override
  public void columns(List<QueryResult.Column> columns) {
    listsFunctions = columns.size() == 1 && columns.get(0).name().equals("function");
    next.columns(columns);
  }

  @Override
  public void row(ArrayNode values) {
    if (!listsFunctions || !Functions.isRefused(List.of(values.get(0).asText().split("\\.", -1)))) {
      next.row(values);
    }
  }
}
