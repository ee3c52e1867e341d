package io.junction.port;

import io.junction.lab.Lake;
import io.junction.local.Loopback;
import java.sql.SQLException;
import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.SaslException;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TExecuteStatementResp;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionReq;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TOperationState;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.apache.hive.service.rpc.thrift.TStatusCode;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;

/** A client of the protocol that can leave a reply unread, or an operation unpolled. */
final class BareClient implements AutoCloseable {
  private final TTransport transport;
  private final TCLIService.Client calls;
  private final TSessionHandle session;

  BareClient(Lake lake) throws TException, SaslException {
    TSocket socket = new TSocket(Loopback.HOST, lake.worker().sqlPort(), 60_000);
    transport = new TSaslClientTransport("PLAIN", null, null, null, Map.of(), login(lake), socket);
    transport.open();
    calls = new TCLIService.Client(new TBinaryProtocol(transport));
    session = calls.OpenSession(new TOpenSessionReq()).getSessionHandle();
  }

  /** Runs a statement to its end, which the reply tells. */
  void run(String sql) throws TException, SQLException {
    handleOf(calls.ExecuteStatement(new TExecuteStatementReq(session, sql)));
  }

  /** The reply has a handle, and tells no outcome. */
  TOperationHandle start(String sql) throws TException, SQLException {
    TExecuteStatementReq request = new TExecuteStatementReq(session, sql);
    request.setRunAsync(true);
    return handleOf(calls.ExecuteStatement(request));
  }

  TOperationState await(TOperationHandle operation) throws TException {
    TOperationState state;
    do {
      state = calls.GetOperationStatus(new TGetOperationStatusReq(operation)).getOperationState();
    } while (state == TOperationState.RUNNING_STATE);
    return state;
  }

  /** Never reads the reply. */
  void send(String sql) throws TException {
    calls.send_ExecuteStatement(new TExecuteStatementReq(session, sql));
  }

  @Override
  public void close() {
    transport.close();
  }

  private static TOperationHandle handleOf(TExecuteStatementResp reply) throws SQLException {
    if (reply.getStatus().getStatusCode() != TStatusCode.SUCCESS_STATUS) {
      throw new SQLException(reply.getStatus().getErrorMessage());
    }
    return reply.getOperationHandle();
  }

  private static CallbackHandler login(Lake lake) {
    return callbacks -> {
      for (Callback callback : callbacks) {
        if (callback instanceof NameCallback name) {
          name.setName(Lake.OWNER);
        } else if (callback instanceof PasswordCallback password) {
          password.setPassword(lake.token().toCharArray());
        }
      }
    };
  }
}
