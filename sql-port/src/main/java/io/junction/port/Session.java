package io.junction.port;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.port.metadata.Dialect;
import io.junction.port.metadata.Metadata;
import io.junction.service.result.HeldPages;
import io.junction.service.result.Rows;
import io.junction.service.result.StoredRows;
import io.junction.service.statement.Wait;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TOperationType;
import org.apache.hive.service.rpc.thrift.TProtocolVersion;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One session of the protocol: a connection of the service, and the operations that are open. */
final class Session {
  static final int MAX_OPERATIONS = 64;

  /** Longer than the longest timeout of a statement. */
  static final Duration UNTIL_THE_END = Duration.ofDays(30);

  private static final Logger LOG = LoggerFactory.getLogger(Session.class);

  /** A quick query is answered from memory. Until the handle is out, the client cannot cancel. */
  private static final Duration FIRST_WAIT = Duration.ofMillis(250);

  private static final Duration SYNCHRONOUS_FIRST_WAIT = Duration.ofSeconds(1);

  /** PyHive's callers sleep between polls, dbt for 5 seconds. */
  private static final Duration PYHIVE_HOLD = Duration.ofSeconds(5);

  /** JDBC polls again at once, and its cancel waits for the poll, since they share the socket. */
  private static final Duration JDBC_HOLD = Duration.ofMillis(500);

  private static final Duration FUNCTIONS_WAIT = Duration.ofSeconds(Wait.MAX_SECONDS);

  private final Client client;
  private final Backend.Link link;
  private final HeldPages pages;
  private final TProtocolVersion version;

  /** The one that was used longest ago comes first. */
  private final Map<UUID, PortOperation> operations = new LinkedHashMap<>(16, 0.75f, true);

  Session(Client client, Backend.Link link, HeldPages pages, TProtocolVersion version) {
    this.client = client;
    this.link = link;
    this.pages = pages;
    this.version = version;
  }

  Client client() {
    return client;
  }

  /** How long a poll waits for a statement to end. */
  Duration hold() {
    return version == TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V6 ? PYHIVE_HOLD : JDBC_HOLD;
  }

  /** Why a worker that stops takes no statement. Half a transaction must not be sent elsewhere. */
  Failure refusalWhileStopping() {
    return link.inTransaction()
        ? Failure.transactionLost(
            "This worker is stopping, and will roll the transaction back. Connect again, and run all of it from BEGIN.")
        : Failure.of(
            new JunctionException(
                ErrorCode.UNAVAILABLE,
                "This worker is stopping. Connect again, and send the statement there."));
  }

  TOperationHandle execute(TExecuteStatementReq request) {
    String sql = ClientSettings.statement(request.getStatement(), request.getConfOverlay());
    long seconds = Math.min(request.getQueryTimeout(), Integer.MAX_VALUE);
    Duration timeout = seconds > 0 ? Duration.ofSeconds(seconds) : null;
    makeRoom();
    var context =
        new StatementOperation.Context(
            client, pages, link.timeZone(), timeout != null, link::delivered);
    Duration wait = request.isRunAsync() ? FIRST_WAIT : SYNCHRONOUS_FIRST_WAIT;
    StatementOperation operation;
    try {
      Statement first = client.submit(link, PyHiveDialect.sqlOf(version, sql), timeout, wait);
      operation = new StatementOperation(context, first, sql);
    } catch (JunctionException e) {
      throw Failure.of(e).forStatement(version, sql);
    }
    UUID id = add(operation);
    if (!request.isRunAsync()) {
      operation.await(UNTIL_THE_END);
      // A failure has no handle. Its operation stays until it gives way, or the session closes.
      operation.requireSuccess();
    }
    return new TOperationHandle(
        Handles.of(id), TOperationType.EXECUTE_STATEMENT, operation.hasResultSet());
  }

  TOperationHandle list(TOperationType type, Function<Metadata, Rows> call) {
    makeRoom();
    return add(type, client.ask(caller -> call.apply(link.metadata(client::searcher))));
  }

  /** Only Spark knows its functions. */
  TOperationHandle functions(@Nullable String pattern) {
    makeRoom();
    Statement shown = client.query("SHOW FUNCTIONS", FUNCTIONS_WAIT).orThrow();
    Rows names = new StoredRows(Client.resultOf(shown), client.pagesOf(shown.id()), pages);
    return add(TOperationType.GET_FUNCTIONS, Dialect.functions(names, pattern));
  }

  @Nullable PortOperation find(UUID id) {
    return operations.get(id);
  }

  /** A write that is cancelled may still commit, and then its next poll says so. */
  void cancel(PortOperation operation) {
    UUID statement = operation.statementId();
    if (statement != null && operation.running()) {
      client.cancel(statement);
    }
  }

  /** Cancels it if it still runs, unless a resend has joined it under another handle. */
  void close(UUID id) {
    PortOperation operation = operations.remove(id);
    if (operation != null) {
      operation.close();
      if (operations.values().stream()
          .noneMatch(other -> Objects.equals(other.statementId(), operation.statementId()))) {
        cancel(operation);
      }
    }
  }

  /** Cancels what still runs, and rolls an open transaction back. */
  void close() {
    for (PortOperation operation : operations.values()) {
      operation.close();
      try {
        if (!operation.outlivesSocket()) {
          cancel(operation);
        }
      } catch (RuntimeException e) {
        LOG.warn("Statement {} has lost its client and runs on", operation.statementId(), e);
      }
    }
    operations.clear();
    link.close();
  }

  private TOperationHandle add(TOperationType type, Rows rows) {
    return new TOperationHandle(Handles.of(add(new Listing(rows, client))), type, true);
  }

  private UUID add(PortOperation operation) {
    UUID id = UUID.randomUUID();
    operations.put(id, operation);
    return id;
  }

  /** Some clients, dbt among them, never close an operation, so one that has ended gives way. */
  private void makeRoom() {
    if (operations.size() < MAX_OPERATIONS) {
      return;
    }
    close(
        first(PortOperation::exhausted)
            .or(() -> first(operation -> !operation.running()))
            .or(() -> first(Session::hasEndedSince))
            .orElseThrow(
                () ->
                    new JunctionException(
                        ErrorCode.BUSY,
                        "This session has %s statements running. Wait for one, or cancel it."
                            .formatted(MAX_OPERATIONS))));
  }

  private Optional<UUID> first(Predicate<PortOperation> test) {
    return operations.entrySet().stream()
        .filter(entry -> test.test(entry.getValue()))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private static boolean hasEndedSince(PortOperation operation) {
    operation.await(Duration.ZERO);
    return !operation.running();
  }
}
