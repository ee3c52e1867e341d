package io.junction.port;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Workspace;
import io.junction.port.metadata.Metadata;
import io.junction.service.statement.Wait;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** A service whose statements end when a test says so. A text's first word is its verb. */
final class FakeBackend implements Backend, Backend.Link {
  private static final Workspace WORKSPACE =
      new Workspace(UUID.randomUUID(), "acme", "main", "default", "ns", false, null, true);

  final List<UUID> started = new CopyOnWriteArrayList<>();
  final List<UUID> cancelled = new CopyOnWriteArrayList<>();
  final List<UUID> delivered = new CopyOnWriteArrayList<>();
  final AtomicInteger closed = new AtomicInteger();
  private final Map<UUID, ObjectNode> statements = new ConcurrentHashMap<>();

  /** The fields of the next statement, as JSON with single quotes. */
  volatile String next = "{'state': 'running'}";

  volatile boolean actsAsUsers;
  volatile boolean inTransaction;
  volatile JunctionException signInFailure;
  volatile String principal;

  static Statement statement(String verb, String fields) {
    return Json.mapper().convertValue(node(verb, fields), Statement.class);
  }

  void change(UUID id, String fields) {
    statements.put(id, statements.get(id).deepCopy().setAll(parse(fields)));
  }

  @Override
  public Caller.Member signIn(Credentials credentials) {
    if (signInFailure != null) {
      throw signInFailure;
    }
    Subject subject = new Subject(WORKSPACE, actsAsUsers ? credentials.user() : "holder");
    return new Caller.Token(new Rights(subject, List.of()), null);
  }

  @Override
  public Link connect(Caller.Member caller, String namespace, Map<String, String> settings) {
    return this;
  }

  @Override
  public CompletableFuture<Statement> submit(
      Caller.Member caller, String sql, Duration timeout, Wait wait) {
    principal = caller.subject().principal();
    ObjectNode statement = node(sql.split(" ", -1)[0], next);
    UUID id = UUID.fromString(statement.get("id").asText());
    statements.put(id, statement);
    started.add(id);
    return get(caller, id, wait);
  }

  @Override
  public CompletableFuture<Statement> query(Caller.Member caller, String sql, Wait wait) {
    return submit(caller, sql, null, wait);
  }

  @Override
  public CompletableFuture<Statement> get(Caller.Member caller, UUID id, Wait wait) {
    return CompletableFuture.completedFuture(
        Json.mapper().convertValue(statements.get(id), Statement.class));
  }

  @Override
  public CompletableFuture<Statement> cancel(Caller.Member caller, UUID id, Wait wait) {
    cancelled.add(id);
    return get(caller, id, wait);
  }

  @Override
  public QueryResult page(Caller.Member caller, String link) {
    throw new JunctionException(ErrorCode.NOT_FOUND, "Results expire.");
  }

  @Override
  public void delivered(UUID statementId) {
    delivered.add(statementId);
  }

  @Override
  public ZoneId timeZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public boolean inTransaction() {
    return inTransaction;
  }

  @Override
  public Metadata metadata(Supplier<Rights> viewer) {
    return new Metadata(null, viewer, Isolation.NONE);
  }

  @Override
  public void close() {
    closed.incrementAndGet();
  }

  private static ObjectNode node(String verb, String fields) {
    return parse("{'step': 'execute', 'created_at': '2026-01-31T10:00:00Z', 'warnings': []}")
        .put("id", UUID.randomUUID().toString())
        .put("verb", verb)
        .setAll(parse(fields));
  }

  private static ObjectNode parse(String fields) {
    return Json.read(fields.replace('\'', '"'), ObjectNode.class);
  }
}
