package io.junction.port;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.QueryResult;
import io.junction.port.result.Cursor;
import io.junction.service.result.Rows;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusResp;
import org.apache.hive.service.rpc.thrift.TOperationState;
import org.jspecify.annotations.Nullable;

/** The answer to a metadata call, which is there at once. */
record Listing(Cursor cursor, Log log) implements PortOperation {
  Listing(Rows rows, Client client) {
    this(new Cursor(new OnShare(rows, client), ZoneOffset.UTC), new Log());
  }

  /** Makes each batch on the workspace's threads, under the grants of that moment. */
  private record OnShare(Rows rows, Client client) implements Rows {
    @Override
    public List<QueryResult.Column> columns() {
      return rows.columns();
    }

    @Override
    public List<List<JsonNode>> next(int maxRows) {
      return client.search(() -> rows.next(maxRows));
    }

    @Override
    public void rewind() {
      rows.rewind();
    }
  }

  @Override
  public void await(Duration time) {}

  @Override
  public boolean running() {
    return false;
  }

  @Override
  public boolean exhausted() {
    return cursor.ended();
  }

  @Override
  public void report(TGetOperationStatusResp report) {
    report.setOperationState(TOperationState.FINISHED_STATE);
    report.setHasResultSet(true);
  }

  @Override
  public @Nullable UUID statementId() {
    return null;
  }

  @Override
  public boolean outlivesSocket() {
    return false;
  }

  @Override
  public void close() {
    cursor.close();
  }
}
