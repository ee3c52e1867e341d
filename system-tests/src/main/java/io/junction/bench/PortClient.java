package io.junction.bench;

import static java.util.stream.Collectors.joining;

import io.junction.lab.Lake;
import io.junction.local.Loopback;
import io.junction.local.StackException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.SaslException;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.rpc.thrift.TCloseOperationReq;
import org.apache.hive.service.rpc.thrift.TColumn;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TExecuteStatementResp;
import org.apache.hive.service.rpc.thrift.TFetchOrientation;
import org.apache.hive.service.rpc.thrift.TFetchResultsReq;
import org.apache.hive.service.rpc.thrift.TFetchResultsResp;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusReq;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusResp;
import org.apache.hive.service.rpc.thrift.TGetResultSetMetadataReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionResp;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TOperationState;
import org.apache.hive.service.rpc.thrift.TProtocolVersion;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.apache.hive.service.rpc.thrift.TStatus;
import org.apache.hive.service.rpc.thrift.TStatusCode;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;

/** A connection to the SQL port that makes the calls of Hive's JDBC driver, in its order. */
final class PortClient implements AutoCloseable {
  private static final int FETCH_ROWS = 1_000;
  private static final Set<TOperationState> UNFINISHED =
      Set.of(
          TOperationState.INITIALIZED_STATE,
          TOperationState.PENDING_STATE,
          TOperationState.RUNNING_STATE);

  private final TTransport transport;
  private final TCLIService.Client port;
  private final TSessionHandle session;

  PortClient(Lake lake) {
    try {
      transport =
          new TSaslClientTransport(
              "PLAIN",
              null,
              null,
              null,
              Map.of(),
              questions -> signIn(questions, lake.token()),
              new TSocket(Loopback.HOST, lake.worker().sqlPort()));
      transport.open();
      port = new TCLIService.Client(new TBinaryProtocol(transport));
      TOpenSessionResp opened =
          port.OpenSession(new TOpenSessionReq(TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V10));
      require(opened.getStatus());
      session = opened.getSessionHandle();
    } catch (TException | SaslException e) {
      throw new StackException("The SQL port refused a connection: " + e, e);
    }
  }

  /** Executes, polls, fetches and closes. The rows are as in {@code 1|ana}. */
  List<String> run(String sql) {
    try {
      TExecuteStatementReq request = new TExecuteStatementReq(session, sql);
      request.setRunAsync(true);
      TExecuteStatementResp started = port.ExecuteStatement(request);
      require(started.getStatus());
      TOperationHandle operation = started.getOperationHandle();
      TGetOperationStatusResp ended = awaitEnd(operation);
      boolean hasRows =
          ended.isSetHasResultSet() ? ended.isHasResultSet() : operation.isHasResultSet();
      List<String> rows = hasRows ? fetch(operation) : List.of();
      require(port.CloseOperation(new TCloseOperationReq(operation)).getStatus());
      return rows;
    } catch (TException e) {
      throw new StackException(sql + " failed on the SQL port: " + e, e);
    }
  }

  @Override
  public void close() {
    transport.close();
  }

  private TGetOperationStatusResp awaitEnd(TOperationHandle operation) throws TException {
    TGetOperationStatusResp now;
    do {
      now = port.GetOperationStatus(new TGetOperationStatusReq(operation));
      require(now.getStatus());
    } while (UNFINISHED.contains(now.getOperationState()));
    if (now.getOperationState() != TOperationState.FINISHED_STATE) {
      throw new StackException("A statement failed on the SQL port: " + now.getErrorMessage());
    }
    return now;
  }

  /** The driver stops only at an empty page. */
  private List<String> fetch(TOperationHandle operation) throws TException {
    require(port.GetResultSetMetadata(new TGetResultSetMetadataReq(operation)).getStatus());
    List<String> rows = new ArrayList<>();
    while (true) {
      TFetchResultsResp page =
          port.FetchResults(
              new TFetchResultsReq(operation, TFetchOrientation.FETCH_NEXT, FETCH_ROWS));
      require(page.getStatus());
      List<TColumn> columns = page.getResults().getColumns();
      if (columns.isEmpty() || values(columns.get(0)).isEmpty()) {
        return rows;
      }
      for (int i = 0; i < values(columns.get(0)).size(); i++) {
        int row = i;
        rows.add(columns.stream().map(c -> values(c).get(row).toString()).collect(joining("|")));
      }
    }
  }

  /** The benchmark's columns are BIGINT or STRING. */
  private static List<?> values(TColumn column) {
    return column.isSetI64Val()
        ? column.getI64Val().getValues()
        : column.getStringVal().getValues();
  }

  private static void require(TStatus status) {
    if (status.getStatusCode() != TStatusCode.SUCCESS_STATUS) {
      throw new StackException("A call of the SQL port failed: " + status.getErrorMessage());
    }
  }

  private static void signIn(Callback[] questions, String token) {
    for (Callback question : questions) {
      if (question instanceof NameCallback name) {
        name.setName(Lake.OWNER);
      } else if (question instanceof PasswordCallback password) {
        password.setPassword(token.toCharArray());
      }
    }
  }
}
