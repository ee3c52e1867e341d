package io.junction.port.wire;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** What a workspace may take of the port's connections and of the heap, and what all may. */
final class Shares {
  static final int WORKSPACE_FETCHES = 4;
  static final int FETCHES = 8;
  static final int WORKSPACE_REQUEST_BYTES = 2 * Calls.MAX_REQUEST_BYTES;
  static final int REQUEST_BYTES = 2 * WORKSPACE_REQUEST_BYTES;

  /** Room that a call has taken. */
  interface Room extends AutoCloseable {
    Room NONE = () -> {};

    @Override
    void close();
  }

  private final PortConfig config;
  private final Semaphore allFetches = new Semaphore(FETCHES, true);
  private final Semaphore allBytes = new Semaphore(REQUEST_BYTES, true);
  private final Map<UUID, Share> shares = new HashMap<>();
  private int allConnections;

  Shares(PortConfig config) {
    this.config = config;
  }

  /** Counts a connection until it {@linkplain Share#leave leaves}, or refuses it. */
  synchronized Share join(UUID workspace) {
    if (allConnections >= config.connections()) {
      throw busy("This worker has " + config.connections() + " connections. Connect again later.");
    }
    Share share = shares.computeIfAbsent(workspace, Share::new);
    if (share.connections >= config.workspaceConnections()) {
      throw busy(
          "The workspace has %d connections on this worker. Close one, then connect again."
              .formatted(config.workspaceConnections()));
    }
    share.connections++;
    allConnections++;
    return share;
  }

  synchronized int connections() {
    return allConnections;
  }

  /** One workspace's part. */
  final class Share {
    private final UUID workspace;
    private final Semaphore fetches = new Semaphore(WORKSPACE_FETCHES, true);
    private final Semaphore bytes = new Semaphore(WORKSPACE_REQUEST_BYTES, true);
    private int connections;

    private Share(UUID workspace) {
      this.workspace = workspace;
    }

    void leave() {
      synchronized (Shares.this) {
        allConnections--;
        if (--connections == 0) {
          shares.remove(workspace);
        }
      }
    }

    /** Waits for room to build one page of a result. */
    Room forFetch() {
      return take(fetches, allFetches, 1, "fetches");
    }

    /** Waits for room to hold a large request during its call. */
    Room forRequest(int size) {
      return take(bytes, allBytes, size, "large requests");
    }
  }

  /** The workspace's own comes first, so that its backlog does not queue before other callers. */
  private Room take(Semaphore own, Semaphore all, int amount, String what) {
    long end = System.nanoTime() + config.times().room().toNanos();
    if (acquire(own, amount, end)) {
      if (acquire(all, amount, end)) {
        return () -> {
          all.release(amount);
          own.release(amount);
        };
      }
      own.release(amount);
    }
    throw busy("This worker is busy with other " + what + ". Send the request again.");
  }

  private static boolean acquire(Semaphore permits, int amount, long end) {
    try {
      return permits.tryAcquire(amount, end - System.nanoTime(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private static JunctionException busy(String why) {
    return new JunctionException(ErrorCode.BUSY, why);
  }
}
