package io.junction.http;

import java.util.concurrent.Executor;

/**
 * A kind of work, with the threads that one workspace may use for it at once. Each kind has its own
 * queue, so that requests which wait for a service that is unavailable do not hold up the others.
 */
public enum WorkKind {
  /** Needs only PostgreSQL. A thread holds one of the worker's 16 connections at most. */
  LEDGER(8),
  /** Also calls Temporal, the upstream catalog or the storage. */
  SERVICES(16),
  /** Calls to the face. An append may wait there for the commit of another. */
  FACE(32),
  /** Any request with a body of over 1 MiB, which takes much of the heap or a core to parse. */
  LARGE_BODY(2),
  /** The same for a file, which may take minutes. */
  LARGE_FILE(2),
  /** Finds a token's workspace in PostgreSQL. All callers share these threads. */
  TOKEN_LOOKUP(4),
  /** The same for a JWT, which may wait for its issuer's keys. */
  JWT_LOOKUP(4);

  private final int threads;

  WorkKind(int threads) {
    this.threads = threads;
  }

  /** Threads for one workspace, taken from a shared pool. */
  public Executor limit(Executor pool) {
    return new LimitedExecutor(pool, threads);
  }
}
