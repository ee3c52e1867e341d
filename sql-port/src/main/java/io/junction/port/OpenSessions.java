package io.junction.port;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.service.result.HeldPages;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.hive.service.rpc.thrift.TOpenSessionReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionResp;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TProtocolVersion;
import org.apache.hive.service.rpc.thrift.TSessionHandle;

/** The sessions of one socket, and what its handles stand for. */
final class OpenSessions {
  static final int MAX_SESSIONS = 4;

  /** The oldest with results in columns. */
  static final TProtocolVersion OLDEST = TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V6;

  private static final TProtocolVersion NEWEST = TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V10;

  /** An operation with its session. */
  record Found(Session session, UUID id, PortOperation operation) {}

  private final Client client;
  private final HeldPages pages;
  private final Map<UUID, Session> sessions = new HashMap<>();

  OpenSessions(Client client, HeldPages pages) {
    this.client = client;
    this.pages = pages;
  }

  void open(TOpenSessionReq request, TOpenSessionResp response) {
    TProtocolVersion version =
        Comparators.min(requireNonNullElse(request.getClient_protocol(), NEWEST), NEWEST);
    if (version.compareTo(OLDEST) < 0) {
      throw JunctionException.invalid(
          "The client speaks " + version + ", and the oldest here is V6. Use a newer driver.");
    } else if (sessions.size() >= MAX_SESSIONS) {
      throw new JunctionException(
          ErrorCode.BUSY, "This socket has " + MAX_SESSIONS + " sessions open. Close one.");
    }
    ClientSettings given = ClientSettings.of(request.getConfiguration());
    Client user = given.user() == null ? client : client.as(given.user());
    UUID id = UUID.randomUUID();
    sessions.put(
        id, new Session(user, user.connect(given.namespace(), given.settings()), pages, version));
    response.setServerProtocolVersion(version);
    response.setSessionHandle(new TSessionHandle(Handles.of(id)));
    response.setConfiguration(Map.of(ClientSettings.FETCH_SIZE, String.valueOf(given.fetchSize())));
  }

  Session get(TSessionHandle handle) {
    Session session = sessions.get(Handles.idOf(handle.getSessionId()));
    if (session == null) {
      throw Failure.invalidHandle(
          "Invalid SessionHandle: it was closed, or is another socket's. Connect again.");
    }
    return session;
  }

  Optional<Found> find(TOperationHandle handle) {
    UUID id = Handles.idOf(handle.getOperationId());
    for (Session session : sessions.values()) {
      PortOperation operation = session.find(id);
      if (operation != null) {
        return Optional.of(new Found(session, id, operation));
      }
    }
    return Optional.empty();
  }

  Found get(TOperationHandle handle) {
    return find(handle)
        .orElseThrow(
            () ->
                Failure.invalidHandle(
                    "Invalid OperationHandle: it was closed, is another socket's, or gave way to newer ones, of which a session keeps %s."
                        .formatted(Session.MAX_OPERATIONS)));
  }

  void close(TSessionHandle handle) {
    Session session = get(handle);
    sessions.values().remove(session);
    session.close();
  }

  void closeAll() {
    sessions.values().forEach(Session::close);
    sessions.clear();
  }
}
