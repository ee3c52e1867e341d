package io.junction.catalog.http;

/**
 * A kind of work, with the threads that one workspace may use for it at once. Each kind has its own
 * queue, so that requests which wait for a service that is away do not hold up the others.
 */
public enum Lane {
  /** Needs only PostgreSQL. A thread holds one connection at most, so this is half of the pool. */
  LEDGER(8),
  /** Also calls Temporal, the upstream catalog or the storage. */
  SERVICES(16),
  /** Calls to the face. An append may wait there for the commit of another. */
  FACE(32),
  /** Any request with a body of over 1 MiB, which takes much of the heap or a core to parse. */
  LARGE_BODY(2);

  private final int threads;

  Lane(int threads) {
    this.threads = threads;
  }

  int threads() {
    return threads;
  }
}
