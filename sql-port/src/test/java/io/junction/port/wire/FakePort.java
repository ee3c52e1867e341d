package io.junction.port.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.ledger.access.Secret;
import io.junction.port.Credentials;
import io.junction.port.PortSession;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TExecuteStatementResp;
import org.apache.hive.service.rpc.thrift.TFetchResultsReq;
import org.apache.hive.service.rpc.thrift.TFetchResultsResp;
import org.apache.hive.service.rpc.thrift.TStatus;
import org.apache.hive.service.rpc.thrift.TStatusCode;

/**
 * The port on loopback, before sessions that echo a statement. A token is its workspace's name. A
 * statement that starts with {@code hold}, and a fetch of no rows, wait for {@link #release}.
 */
final class FakePort implements AutoCloseable {
  static final Duration LONG = Duration.ofMinutes(5);
  static final Duration SHORT = Duration.ofMillis(700);

  final SqlPort port;
  final List<Credentials> signIns = new CopyOnWriteArrayList<>();
  final AtomicInteger openSessions = new AtomicInteger();
  final AtomicInteger held = new AtomicInteger();
  final CountDownLatch release = new CountDownLatch(1);

  private final SimpleMeterRegistry metrics = new SimpleMeterRegistry();
  private final List<RawClient> clients = new CopyOnWriteArrayList<>();

  FakePort() throws IOException {
    this(new PortConfig.Times(LONG, LONG, LONG, LONG));
  }

  FakePort(PortConfig.Times times) throws IOException {
    this(100, 50, times);
  }

  FakePort(int connections, int forWorkspace, PortConfig.Times times) throws IOException {
    PortConfig config = new PortConfig("127.0.0.1", 0, null, connections, forWorkspace, times);
    port = SqlPort.start(config, this::open, metrics);
  }

  /** A socket that has sent nothing. */
  RawClient connect() throws IOException {
    RawClient client = new RawClient(port.port());
    clients.add(client);
    return client;
  }

  RawClient signIn(String workspace) throws IOException {
    RawClient client = connect();
    String refusal = client.signIn("\0ana\0" + workspace);
    if (!refusal.isEmpty()) {
      throw new IOException(refusal);
    }
    return client;
  }

  int connections() {
    return (int) metrics.get("junction.sql.connections").gauge().value();
  }

  int refusals(Refusal reason) {
    return (int)
        metrics.get("junction.sql.refusals").tag("reason", reason.code()).counter().count();
  }

  @Override
  public void close() throws IOException {
    release.countDown();
    for (RawClient client : clients) {
      client.close();
    }
    port.close();
  }

  private PortSession open(Credentials credentials) {
    signIns.add(credentials);
    String token = credentials.token().text();
    if (token.equals("wrong")) {
      throw Secret.unknown();
    } else if (token.equals("bug")) {
      throw new IllegalStateException("a private detail");
    }
    openSessions.incrementAndGet();
    return (PortSession)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {PortSession.class},
            (session, method, arguments) ->
                switch (method.getName()) {
                  case "workspaceId" -> UUID.nameUUIDFromBytes(token.getBytes(UTF_8));
                  case "close" -> openSessions.decrementAndGet();
                  case "ExecuteStatement" -> execute((TExecuteStatementReq) arguments[0]);
                  case "FetchResults" -> fetch((TFetchResultsReq) arguments[0]);
                  default -> throw new IllegalStateException("a private detail");
                });
  }

  private TExecuteStatementResp execute(TExecuteStatementReq request) throws InterruptedException {
    holdIf(request.getStatement().startsWith("hold"));
    return new TExecuteStatementResp(status(request.getStatement()));
  }

  /** A byte for each row that is asked for. */
  private TFetchResultsResp fetch(TFetchResultsReq request) throws InterruptedException {
    holdIf(request.getMaxRows() == 0);
    return new TFetchResultsResp(status("x".repeat((int) request.getMaxRows())));
  }

  private void holdIf(boolean asked) throws InterruptedException {
    if (asked) {
      held.incrementAndGet();
      release.await();
    }
  }

  private static TStatus status(String text) {
    TStatus status = new TStatus(TStatusCode.SUCCESS_STATUS);
    status.setErrorMessage(text);
    return status;
  }
}
