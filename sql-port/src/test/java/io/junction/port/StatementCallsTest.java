package io.junction.port;

import static org.apache.hive.service.rpc.thrift.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V10;
import static org.apache.hive.service.rpc.thrift.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V11;
import static org.apache.hive.service.rpc.thrift.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V5;
import static org.apache.hive.service.rpc.thrift.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V6;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Secret;
import io.junction.service.result.HeldPages;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import org.apache.hive.service.rpc.thrift.TCancelOperationReq;
import org.apache.hive.service.rpc.thrift.TCloseOperationReq;
import org.apache.hive.service.rpc.thrift.TCloseSessionReq;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TExecuteStatementResp;
import org.apache.hive.service.rpc.thrift.TFetchOrientation;
import org.apache.hive.service.rpc.thrift.TFetchResultsReq;
import org.apache.hive.service.rpc.thrift.TFetchResultsResp;
import org.apache.hive.service.rpc.thrift.TGetInfoReq;
import org.apache.hive.service.rpc.thrift.TGetInfoResp;
import org.apache.hive.service.rpc.thrift.TGetInfoType;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusReq;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusResp;
import org.apache.hive.service.rpc.thrift.TGetQueryIdReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionResp;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TOperationState;
import org.apache.hive.service.rpc.thrift.TProtocolVersion;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.apache.hive.service.rpc.thrift.TStatus;
import org.apache.hive.service.rpc.thrift.TStatusCode;
import org.apache.thrift.TException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One socket's calls, against a service that the test drives. */
class StatementCallsTest {
  private static final String WRITTEN =
      "{'state': 'succeeded', 'outcome': 'committed', 'affected_rows': {'inserted': 2, 'updated': 1}}";
  private static final String ONE_ROW =
      "{'state': 'succeeded', 'result': {'columns': [{'name': 'n', 'type': 'INT'}], 'rows': [[7]]%s}}";

  private final FakeBackend backend = new FakeBackend();
  private final Sessions sessions = new Sessions(backend, new HeldPages());
  private final PortSession socket = sessions.open(new Credentials("ana", new Secret("token")));
  private TSessionHandle session;

  @BeforeEach
  void openSession() throws TException {
    session = open(HIVE_CLI_SERVICE_PROTOCOL_V10, Map.of()).getSessionHandle();
  }

  @Test
  void theProtocolIsTheClientsFromV6ToV10() throws TException {
    assertThat(open(HIVE_CLI_SERVICE_PROTOCOL_V6, null).getServerProtocolVersion())
        .isEqualTo(HIVE_CLI_SERVICE_PROTOCOL_V6);
    assertThat(open(HIVE_CLI_SERVICE_PROTOCOL_V11, null).getServerProtocolVersion())
        .isEqualTo(HIVE_CLI_SERVICE_PROTOCOL_V10);
    TOpenSessionResp old = open(HIVE_CLI_SERVICE_PROTOCOL_V5, null);
    old.validate();
    assertThat(old.getStatus().getErrorMessage()).contains("V6");
  }

  @Test
  void aSocketHasFewSessions() throws TException {
    for (int i = 1; i < OpenSessions.MAX_SESSIONS; i++) {
      assertThat(open(HIVE_CLI_SERVICE_PROTOCOL_V10, null).getSessionHandle()).isNotNull();
    }
    assertThat(open(HIVE_CLI_SERVICE_PROTOCOL_V10, null).getStatus().getErrorMessage())
        .endsWith("(busy)");
    socket.close();
    assertThat(backend.closed).hasValue(OpenSessions.MAX_SESSIONS);
    assertThat(open(HIVE_CLI_SERVICE_PROTOCOL_V10, null).getSessionHandle()).isNull();
  }

  @Test
  void aProxyUserNeedsATokenThatActsAsUsers() throws TException {
    Map<String, String> asBen = Map.of(ClientSettings.PROXY_USER, "ben");
    assertThat(open(HIVE_CLI_SERVICE_PROTOCOL_V6, asBen).getStatus().getSqlState())
        .isEqualTo("42501");

    backend.actsAsUsers = true;
    session = open(HIVE_CLI_SERVICE_PROTOCOL_V6, asBen).getSessionHandle();
    start("INSERT 1");
    assertThat(backend.principal).isEqualTo("ben");
  }

  @Test
  void aQuickQueryNeedsNoCallAfterItsSubmission() throws TException {
    backend.next = ONE_ROW.formatted("");
    TOperationHandle query = start("SELECT 7");
    backend.change(backend.started.get(0), "{'result': null}");

    assertThat(query.isHasResultSet()).isTrue();
    assertThat(poll(query).getNumModifiedRows()).isEqualTo(-1);
    assertThat(fetch(query, 0).getResults().getColumns().get(0).getI32Val().getValues())
        .containsExactly(7);
    TFetchResultsResp last = fetch(query, 0);
    assertThat(last.getResults().getColumns().get(0).getI32Val().getValues()).isEmpty();
    assertThat(last.isHasMoreRows()).isFalse();
  }

  @Test
  void aPageThatIsGoneIsAnErrorAndNotTheEnd() throws TException {
    backend.next = ONE_ROW.formatted(", 'next': 'second'");
    TOperationHandle query = start("SELECT 7");
    assertThat(fetch(query, 0).isHasMoreRows()).isTrue();
    assertThat(fetch(query, 0).getStatus().getErrorMessage()).contains("Results expire");

    backend.next = "{'state': 'succeeded'}";
    assertThat(fetch(start("SELECT 8"), 0).getStatus().getErrorMessage()).contains("are gone");
  }

  @Test
  void anEndIsDeliveredWhenItIsTold() throws TException {
    backend.next = WRITTEN;
    TOperationHandle unread = start("INSERT 1");
    socket.CloseOperation(new TCloseOperationReq(unread));
    TOperationHandle write = start("INSERT 2");
    assertThat(backend.delivered).isEmpty();

    assertThat(write.isHasResultSet()).isFalse();
    assertThat(poll(write).getNumModifiedRows()).isEqualTo(3);
    assertThat(backend.delivered).containsExactly(backend.started.get(1));
    assertThat(backend.cancelled).isEmpty();
  }

  @Test
  void theLogNamesTheStatementAndWhatItWaitsFor() throws TException {
    backend.next = "{'state': 'running', 'waiting': {'reason': 'turn', 'detail': 'Not its turn.'}}";
    TOperationHandle write = start("INSERT 1");
    UUID id = backend.started.get(0);
    assertThat(poll(write).getOperationState()).isEqualTo(TOperationState.RUNNING_STATE);
    backend.change(id, WRITTEN);

    assertThat(fetch(write, 1).getResults().getColumns().get(0).getStringVal().getValues())
        .containsExactly(
            "Statement " + id + ": waiting. Not its turn.",
            "Statement " + id + ": succeeded, committed, rows inserted 2, updated 1, deleted 0");
    assertThat(fetch(write, 1).getResults().getColumns().get(0).getStringVal().getValues())
        .isEmpty();
    assertThat(socket.GetQueryId(new TGetQueryIdReq(write)).getQueryId()).isEqualTo(id.toString());
  }

  @Test
  void aSynchronousStatementFailsInItsAnswer() throws TException {
    backend.next =
        "{'state': 'failed', 'error': {'code': 'sql-error', 'message': '[DIVIDE_BY_ZERO] No.', 'sqlstate': '22012'}}";
    TStatus status =
        socket.ExecuteStatement(new TExecuteStatementReq(session, "SELECT 1/0")).getStatus();

    assertThat(status.getSqlState()).isEqualTo("22012");
    assertThat(status.getErrorMessage()).startsWith("[DIVIDE_BY_ZERO] No. (sql-error)");
    assertThat(backend.delivered).isEqualTo(backend.started);
  }

  @Test
  void anOutageIsNoOutcome() throws TException {
    TOperationHandle write = start("INSERT 1");
    backend.signInFailure = new JunctionException(ErrorCode.UNAVAILABLE, "PostgreSQL is away.");
    assertThat(poll(write).getOperationState()).isEqualTo(TOperationState.RUNNING_STATE);

    backend.signInFailure = Secret.unknown();
    TStatus status = poll(write).getStatus();
    assertThat(status.getSqlState()).isEqualTo("40003");
    assertThat(status.getErrorMessage()).contains(backend.started.get(0) + " is not known");
    assertThat(backend.delivered).isEmpty();
  }

  @Test
  void aRevokedTokenStopsWorking() throws TException {
    backend.next = ONE_ROW.formatted("");
    TOperationHandle query = start("SELECT 7");
    backend.signInFailure = Secret.unknown();

    assertThat(execute("SELECT 8").getStatus().getSqlState()).isEqualTo("28000");
    TGetInfoResp info = socket.GetInfo(new TGetInfoReq(session, TGetInfoType.CLI_DBMS_NAME));
    info.validate();
    assertThat(info.getStatus().getSqlState()).isEqualTo("28000");
    await()
        .untilAsserted(
            () -> assertThat(fetch(query, 0).getStatus().getSqlState()).isEqualTo("28000"));
  }

  @Test
  void handlesAreValidOnlyOnTheirSocket() throws TException {
    TOperationHandle write = start("INSERT 1");
    try (PortSession other = sessions.open(new Credentials("ana", new Secret("token")))) {
      assertThat(
              other.CancelOperation(new TCancelOperationReq(write)).getStatus().getErrorMessage())
          .startsWith("Invalid OperationHandle");
      assertThat(other.CloseSession(new TCloseSessionReq(session)).getStatus().getErrorMessage())
          .startsWith("Invalid SessionHandle");
      assertThat(other.FetchResults(null).getStatus().getErrorMessage()).contains("no request");
    }
    assertThat(backend.cancelled).isEmpty();
  }

  @Test
  void closingCancelsOnlyWithAStatementsLastHandle() throws TException {
    UUID id = UUID.randomUUID();
    backend.next = "{'state': 'running', 'id': '" + id + "'}";
    TOperationHandle first = start("INSERT 1");
    TOperationHandle resent = start("INSERT 1");

    socket.CloseOperation(new TCloseOperationReq(first));
    assertThat(backend.cancelled).isEmpty();
    socket.CloseOperation(new TCloseOperationReq(resent));
    assertThat(backend.cancelled).containsExactly(id);
  }

  @Test
  void aLostSocketEndsItsCallAndCancelsAllButWritesWithAKey() throws Exception {
    backend.next = "{'state': 'running', 'key': 'load-7'}";
    start("INSERT /* junction.key=load-7 */ 1");
    FutureTask<TExecuteStatementResp> blocked =
        new FutureTask<>(
            () -> socket.ExecuteStatement(new TExecuteStatementReq(session, "INSERT 2")));
    new Thread(blocked).start();
    await().until(() -> backend.started.size() == 2);

    socket.close();

    assertThat(blocked.get().getStatus().getStatusCode()).isEqualTo(TStatusCode.ERROR_STATUS);
    assertThat(backend.cancelled).containsExactly(backend.started.get(1));
    assertThat(backend.closed).hasValue(1);
  }

  @Test
  void operationsThatAreDoneGiveWayFirst() throws TException {
    backend.next = ONE_ROW.formatted("");
    TOperationHandle unread = start("SELECT 7");
    backend.next = WRITTEN;
    TOperationHandle done = start("INSERT 0");
    poll(done);
    for (int i = 0; i < 2 * Session.MAX_OPERATIONS; i++) {
      poll(start("INSERT 1"));
    }

    assertThat(poll(done).getStatus().getErrorMessage()).startsWith("Invalid OperationHandle");
    assertThat(fetch(unread, 0).isHasMoreRows()).isTrue();
  }

  @Test
  void runningOperationsNeverGiveWay() throws TException {
    for (int i = 0; i < Session.MAX_OPERATIONS; i++) {
      start("INSERT " + i);
    }
    assertThat(execute("INSERT more").getStatus().getErrorMessage()).endsWith("(busy)");

    backend.change(backend.started.get(5), WRITTEN);
    start("INSERT more");
    assertThat(backend.cancelled).isEmpty();
  }

  @Test
  void aWorkerThatStopsTakesNoNewStatement() throws TException {
    backend.next = WRITTEN;
    TOperationHandle write = start("INSERT 1");
    sessions.drain();

    assertThat(execute("INSERT 2").getStatus().getErrorMessage()).endsWith("(unavailable)");
    assertThat(poll(write).getOperationState()).isEqualTo(TOperationState.FINISHED_STATE);

    backend.inTransaction = true;
    TStatus refusal = execute("INSERT 3").getStatus();
    assertThat(refusal.getSqlState()).isEqualTo("40001");
    assertThat(refusal.getErrorMessage()).contains("from BEGIN");
  }

  @Test
  void aSearchEndsWithItsSocket() {
    Credentials ana = new Credentials("ana", new Secret("token"));
    Client client =
        new Client(backend, ana, backend.signIn(ana), new WorkspaceThreads().of(UUID.randomUUID()));
    assertThat(client.search(client::searcher)).isNotNull();

    client.leave();
    assertThatThrownBy(() -> client.search(client::searcher)).hasMessageContaining("searched");
  }

  private TOpenSessionResp open(TProtocolVersion version, Map<String, String> configuration)
      throws TException {
    TOpenSessionReq request = new TOpenSessionReq(version);
    request.setConfiguration(configuration);
    return socket.OpenSession(request);
  }

  private TExecuteStatementResp execute(String sql) throws TException {
    TExecuteStatementReq request = new TExecuteStatementReq(session, sql);
    request.setRunAsync(true);
    return socket.ExecuteStatement(request);
  }

  private TOperationHandle start(String sql) throws TException {
    TExecuteStatementResp response = execute(sql);
    assertThat(response.getStatus().getErrorMessage()).isNull();
    return response.getOperationHandle();
  }

  private TGetOperationStatusResp poll(TOperationHandle handle) throws TException {
    return socket.GetOperationStatus(new TGetOperationStatusReq(handle));
  }

  private TFetchResultsResp fetch(TOperationHandle handle, int type) throws TException {
    TFetchResultsReq request = new TFetchResultsReq(handle, TFetchOrientation.FETCH_NEXT, 100);
    request.setFetchType((short) type);
    return socket.FetchResults(request);
  }
}
