package io.junction.starter;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.Actor;
import io.junction.contract.BlockKeys;
import io.junction.contract.ErrorCode;
import io.junction.contract.IdempotencyKeys;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.protocol.WorkflowIds;
import io.junction.protocol.WriteRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowStub;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes as one principal of one workspace. Queries are refused: they go through HTTP. */
public final class Caller {
  private static final String WRITER = "starter";

  private final WorkflowClient client;
  private final Actor actor;
  private final StatusReader ledger;

  Caller(WorkflowClient client, Actor actor) {
    this.client = client;
    this.actor = actor;
    this.ledger = new StatusReader(client, actor);
  }

  /**
   * Starts a write. The gate's refusal comes from the handle's {@code await}.
   *
   * @param key null for a random one
   * @throws JunctionException with {@code UNAVAILABLE}, naming the key, if Temporal is unavailable
   */
  public WriteHandle start(StatementRequest request, @Nullable String key) {
    String usedKey = IdempotencyKeys.orRandom(key);
    UUID id = UUID.randomUUID();
    WorkflowStub run;
    try {
      run = new WriteStarter(client).start(new WriteRequest(id, actor, usedKey, request, WRITER));
    } catch (JunctionException e) {
      throw e.refusal()
          ? e
          : new JunctionException(e.code(), e.detail() + " The key is " + usedKey + ".", e);
    }
    return new WriteHandle(
        client, new WriteTracker(client, ledger, id, run), id, usedKey, request.sql());
  }

  public WriteHandle start(String sql, @Nullable String key) {
    return start(StatementRequest.of(sql), key);
  }

  /** Starts a write and waits until it has ended. */
  public Statement write(StatementRequest request, @Nullable String key) {
    return start(request, key).await();
  }

  public Statement write(String sql, @Nullable String key) {
    return start(sql, key).await();
  }

  /** Opens a transaction without a name, which is rolled back after an hour. */
  public TransactionHandle begin() {
    return begin(StatementRequest.begin(null), null);
  }

  /**
   * Opens a transaction, or finds the one that holds the key.
   *
   * @param request from {@link StatementRequest#begin}, with a timeout if need be
   * @param key null for a random one
   * @throws JunctionException with {@code CONFLICT} if that one is open and has statements
   */
  public TransactionHandle begin(StatementRequest request, @Nullable String key) {
    request.checkBegin();
    WriteHandle started = start(request, key);
    Statement entry = started.awaitEntry();
    return new TransactionHandle(this, started, entry, BlockKeys.starting(entry));
  }

  /** A transaction that this principal began, perhaps in another process or over HTTP. */
  public TransactionHandle transaction(UUID id) {
    Statement entry = ledger.read(id);
    if (!entry.verb().equals(Statement.TRANSACTION)
        || !entry.principal().equals(actor.principal())) {
      throw new JunctionException(
          ErrorCode.NOT_FOUND, id + " is not a transaction of " + actor.principal() + ".");
    }
    WorkflowStub run = client.newUntypedWorkflowStub(WorkflowIds.of(id));
    WriteTracker tracker = new WriteTracker(client, ledger, id, run);
    String key = requireNonNullElse(entry.key(), "that it had");
    return new TransactionHandle(
        this, new WriteHandle(client, tracker, id, key, "BEGIN"), entry, BlockKeys.random());
  }

  /** A write's ledger entry as it stands, without its SQL text. */
  public Statement status(UUID id) {
    return ledger.read(id);
  }
}
