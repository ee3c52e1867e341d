package io.junction.starter;

import io.junction.contract.BlockKeys;
import io.junction.contract.JunctionException;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An open transaction that is rolled back when it is closed, unless it has committed. A write that
 * fails is thrown as a {@link JunctionException}, so that the rest is not committed by oversight.
 */
public final class TransactionHandle implements AutoCloseable {
  private static final String COMMIT_SIGNAL = "commit";

  private final Caller caller;
  private final WriteHandle workflow;
  private final BlockKeys keys;
  private volatile Statement latest;

  TransactionHandle(Caller caller, WriteHandle workflow, Statement entry, BlockKeys keys) {
    this.keys = keys;
    this.caller = caller;
    this.workflow = workflow;
    this.latest = entry;
  }

  public UUID id() {
    return latest.id();
  }

  /** Whether it has committed. That is so from the start if its key was that of one that had. */
  public boolean committed() {
    return latest.state() == State.SUCCEEDED;
  }

  public Statement write(String sql) {
    return write(StatementRequest.of(sql), null);
  }

  /** Runs a write or a script. Its outcome stays open until the transaction ends. */
  public Statement write(StatementRequest request, @Nullable String key) {
    return caller.write(request.inTransaction(id().toString()), keys.orNext(key)).orThrow();
  }

  /**
   * Lands all that the transaction did. It is safe to repeat.
   *
   * @throws JunctionException with {@code CONFLICT} if another writer got there first
   */
  public Statement commit() {
    return end(COMMIT_SIGNAL).orThrow();
  }

  /** Discards all that the transaction did. One that has committed is returned as it is. */
  public Statement rollback() {
    return end(WriteHandle.CANCEL_SIGNAL);
  }

  @Override
  public void close() {
    rollback();
  }

  private Statement end(String signal) {
    if (!latest.ended()) {
      workflow.signal(id(), signal);
      latest = workflow.await();
    }
    return latest;
  }
}
