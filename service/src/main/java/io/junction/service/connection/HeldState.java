package io.junction.service.connection;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.TemporaryView;
import io.junction.ledger.access.Subject;
import io.junction.ledger.connection.ConnectionState;
import io.junction.ledger.connection.StoredConnections;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;

/**
 * A connection's row, and the copy that its statements read. Only the connection's own worker
 * changes the state, so the copy is current. The exception is an erasure, which waits for the next
 * {@link #refresh}.
 */
final class HeldState {
  static final String TEXT_REMOVED =
      "Its text was removed, by an erasure or because the worker was out of touch. Define it again.";

  /** The view keeps its name, which would otherwise come to mean a table. */
  private static final String REMOVED =
      "SELECT 1 AS removed WHERE raise_error('A temporary view is gone. %s') IS NULL"
          .formatted(TEXT_REMOVED);

  private final StoredConnections stored;
  private final UUID id = UUID.randomUUID();
  private final Subject subject;
  private volatile ConnectionState state;
  private boolean closed;

  HeldState(StoredConnections stored, Subject subject, ConnectionState first) {
    this.stored = stored;
    this.subject = subject;
    this.state = first;
    stored.put(id, subject, first);
  }

  UUID id() {
    return id;
  }

  ConnectionState get() {
    return state;
  }

  static boolean isRemoved(TemporaryView view) {
    return view.text().equals(REMOVED);
  }

  /**
   * Stores what a command has made of the state.
   *
   * @param before the state that the command read. Its views may have been erased since
   */
  synchronized void change(ConnectionState before, ConnectionState after) {
    if (closed) {
      throw closed();
    } else if (!after.equals(before)) {
      List<TemporaryView> old = before.context().views();
      save(old.equals(state.context().views()) ? after : withoutTexts(after, old), old);
    }
  }

  /** Holds at once, even if it cannot be stored. */
  synchronized void enter(UUID transaction) {
    ConnectionState before = state;
    state = before.inTransaction(transaction);
    change(before, state);
  }

  /** Catches up with an erasure, or makes the row again. */
  synchronized void refresh() {
    if (!closed) {
      save(state, state.context().views());
    }
  }

  /** Returns the last state. */
  synchronized ConnectionState close() {
    closed = true;
    return state;
  }

  synchronized void requireOpen() {
    if (closed) {
      throw closed();
    }
  }

  private void save(ConnectionState next, List<TemporaryView> old) {
    if (stored.update(id, next)) {
      state = next;
      return;
    }
    state = withoutTexts(state, state.context().views());
    ConnectionState rest = withoutTexts(next, old);
    stored.put(id, subject, rest);
    state = rest;
  }

  private static ConnectionState withoutTexts(ConnectionState state, List<TemporaryView> erased) {
    return state.withViews(
        state.context().views().stream()
            .map(view -> erased.contains(view) ? removed(view) : view)
            .toList());
  }

  private static TemporaryView removed(TemporaryView view) {
    return new TemporaryView(view.name(), REMOVED, List.of(), null, new TreeMap<>(), List.of());
  }

  private static JunctionException closed() {
    return new JunctionException(ErrorCode.CONFLICT, "The connection is closed. Open a new one.");
  }
}
