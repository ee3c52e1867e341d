package io.junction.client;

import io.junction.contract.BlockKeys;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadRequest;
import io.junction.contract.Outcome;
import io.junction.contract.RowPage;
import io.junction.contract.RowsRequest;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * An open transaction that is rolled back when it is closed, unless it has committed. A statement
 * that fails is thrown as a {@link JunctionException}, so that the rest is not committed by
 * oversight.
 *
 * <pre>{@code
 * try (Transaction tx = client.transactions().open()) {
 *   tx.run("UPDATE checking SET balance = balance - 10 WHERE id = 7");
 *   tx.run("UPDATE savings SET balance = balance + 10 WHERE id = 7");
 *   tx.commit();
 * }
 * }</pre>
 */
public final class Transaction implements AutoCloseable {
  private final JunctionClient client;
  private final String id;
  private final BlockKeys keys;
  private volatile Statement latest;

  Transaction(JunctionClient client, Statement begun) {
    this.client = client;
    this.id = begun.id().toString();
    this.keys = BlockKeys.starting(begun);
    this.latest = begun;
  }

  /** What {@code inTransaction} of a request takes. */
  public String id() {
    return id;
  }

  /** Whether it has committed. That is so from the start if its key was that of one that had. */
  public boolean committed() {
    return latest.state() == State.SUCCEEDED;
  }

  public Statement run(String sql) {
    return run(StatementRequest.of(sql), null);
  }

  /** Runs a write, a script or a query. A write's outcome stays {@link Outcome#OPEN} for now. */
  public Statement run(StatementRequest request, @Nullable String key) {
    return client.run(request.inTransaction(id), keys.orNext(key)).orThrow();
  }

  public Statement load(LoadRequest request, Path file, @Nullable String key) {
    return client.tables().load(request.inTransaction(id), file, keys.orNext(key)).orThrow();
  }

  public Statement load(LoadRequest request, byte[] file, @Nullable String key) {
    return client.tables().load(request.inTransaction(id), file, keys.orNext(key)).orThrow();
  }

  /** One page of a table's rows as this transaction sees them. */
  public RowPage rows(String table, RowsRequest request) {
    return client.tables().rows(table, request.inTransaction(id));
  }

  /**
   * Lands all that the transaction did.
   *
   * @throws JunctionException with {@code CONFLICT} if another writer got there first
   */
  public Statement commit() {
    Statement ended = client.transactions().commit(id);
    latest = ended;
    return ended.orThrow();
  }

  @Override
  public void close() {
    if (!latest.ended()) {
      latest = client.transactions().rollback(id);
    }
  }
}
