package io.junction.port;

import io.junction.contract.JunctionException;
import io.junction.port.result.Cursor;
import io.junction.service.result.HeldPages;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.apache.hive.service.rpc.thrift.TCancelOperationReq;
import org.apache.hive.service.rpc.thrift.TCancelOperationResp;
import org.apache.hive.service.rpc.thrift.TCloseOperationReq;
import org.apache.hive.service.rpc.thrift.TCloseOperationResp;
import org.apache.hive.service.rpc.thrift.TCloseSessionReq;
import org.apache.hive.service.rpc.thrift.TCloseSessionResp;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TExecuteStatementResp;
import org.apache.hive.service.rpc.thrift.TFetchResultsReq;
import org.apache.hive.service.rpc.thrift.TFetchResultsResp;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusReq;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusResp;
import org.apache.hive.service.rpc.thrift.TGetQueryIdReq;
import org.apache.hive.service.rpc.thrift.TGetQueryIdResp;
import org.apache.hive.service.rpc.thrift.TGetResultSetMetadataReq;
import org.apache.hive.service.rpc.thrift.TGetResultSetMetadataResp;
import org.apache.hive.service.rpc.thrift.TOpenSessionReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionResp;
import org.apache.hive.service.rpc.thrift.TStatus;
import org.apache.hive.service.rpc.thrift.TStatusCode;
import org.jspecify.annotations.Nullable;

/** The calls of one socket. Each answers with a status, and none throws. */
final class StatementCalls extends MetadataCalls implements PortSession {
  private static final short FETCH_LOG = 1;

  private final Client client;
  private final UUID workspaceId;
  private final BooleanSupplier draining;

  StatementCalls(Client client, HeldPages pages, BooleanSupplier draining) {
    super(new OpenSessions(client, pages));
    this.client = client;
    this.workspaceId = client.caller().subject().workspace().id();
    this.draining = draining;
  }

  @Override
  public UUID workspaceId() {
    return workspaceId;
  }

  @Override
  public TOpenSessionResp OpenSession(TOpenSessionReq request) {
    TOpenSessionResp response = new TOpenSessionResp();
    response.setServerProtocolVersion(OpenSessions.OLDEST);
    response.setConfiguration(Map.of());
    response.setStatus(answer(request, () -> open.open(request, response)));
    return response;
  }

  @Override
  public TCloseSessionResp CloseSession(TCloseSessionReq request) {
    return new TCloseSessionResp(answer(request, () -> open.close(request.getSessionHandle())));
  }

  @Override
  public TExecuteStatementResp ExecuteStatement(TExecuteStatementReq request) {
    TExecuteStatementResp response = new TExecuteStatementResp();
    Runnable call =
        () -> {
          Session session = open.get(request.getSessionHandle());
          if (draining.getAsBoolean()) {
            throw session.refusalWhileStopping();
          }
          response.setOperationHandle(session.execute(request));
        };
    response.setStatus(answer(request, call));
    return response;
  }

  @Override
  public TGetOperationStatusResp GetOperationStatus(TGetOperationStatusReq request) {
    TGetOperationStatusResp response = new TGetOperationStatusResp();
    Runnable call =
        () -> {
          OpenSessions.Found found = open.get(request.getOperationHandle());
          follow(found, found.session().hold()).report(response);
        };
    response.setStatus(answer(request, call));
    return response;
  }

  @Override
  public TCancelOperationResp CancelOperation(TCancelOperationReq request) {
    Runnable call =
        () -> {
          OpenSessions.Found found = open.get(request.getOperationHandle());
          found.session().cancel(found.operation());
        };
    return new TCancelOperationResp(answer(request, call));
  }

  /** An unknown handle is no error, since its operation may have given way to newer ones. */
  @Override
  public TCloseOperationResp CloseOperation(TCloseOperationReq request) {
    Runnable call =
        () ->
            open.find(request.getOperationHandle())
                .ifPresent(found -> found.session().close(found.id()));
    return new TCloseOperationResp(answer(request, call));
  }

  /** The columns are known once the statement has ended, so this waits. */
  @Override
  public TGetResultSetMetadataResp GetResultSetMetadata(TGetResultSetMetadataReq request) {
    TGetResultSetMetadataResp response = new TGetResultSetMetadataResp();
    Runnable call =
        () -> {
          OpenSessions.Found found = open.get(request.getOperationHandle());
          response.setSchema(follow(found, Session.UNTIL_THE_END).cursor().schema());
        };
    response.setStatus(answer(request, call));
    return response;
  }

  @Override
  public TFetchResultsResp FetchResults(TFetchResultsReq request) {
    TFetchResultsResp response = new TFetchResultsResp();
    response.setStatus(answer(request, () -> fetch(request, response)));
    return response;
  }

  /** Its answer has no status, so the id is empty where there is none. */
  @Override
  public synchronized TGetQueryIdResp GetQueryId(TGetQueryIdReq request) {
    return new TGetQueryIdResp(
        Optional.ofNullable(request)
            .flatMap(given -> open.find(given.getOperationHandle()))
            .map(found -> found.operation().statementId())
            .map(UUID::toString)
            .orElse(""));
  }

  @Override
  public void close() {
    client.leave();
    synchronized (this) {
      open.closeAll();
    }
  }

  @Override
  synchronized TStatus answer(@Nullable Object request, Runnable call) {
    try {
      if (request == null) {
        throw JunctionException.invalid("The call has no request.");
      } else if (client.isGone()) {
        throw Failure.invalidHandle("The socket is closed.");
      }
      call.run();
      return new TStatus(TStatusCode.SUCCESS_STATUS);
    } catch (RuntimeException e) {
      return Failure.of(e).status();
    }
  }

  private void fetch(TFetchResultsReq request, TFetchResultsResp response) {
    OpenSessions.Found found = open.get(request.getOperationHandle());
    PortOperation operation = follow(found, Duration.ZERO);
    Cursor cursor =
        request.getFetchType() == FETCH_LOG ? operation.log().cursor() : operation.cursor();
    response.setResults(cursor.fetch(request.getOrientation(), request.getMaxRows()));
    // Every client stops at an empty batch, and some at the first that says there are no more.
    response.setHasMoreRows(!cursor.ended());
  }

  private static PortOperation follow(OpenSessions.Found found, Duration time) {
    PortOperation operation = found.operation();
    if (operation.running()) {
      operation.await(time);
    } else {
      found.session().client().check();
    }
    return operation;
  }
}
