package io.junction.port;

import io.junction.ledger.access.Caller;
import io.junction.service.result.HeldPages;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.UUID;

/** Gives each socket that has signed in its handler. */
@Singleton
public final class Sessions {
  private final Backend backend;
  private final HeldPages pages;
  private final WorkspaceThreads threads = new WorkspaceThreads();
  private volatile boolean draining;

  @Inject
  Sessions(Backend backend, HeldPages pages) {
    this.backend = backend;
    this.pages = pages;
  }

  /**
   * Holds nothing until the client opens a session.
   *
   * @throws JunctionException if the credentials are not valid
   */
  public PortSession open(Credentials credentials) {
    Caller.Member caller = backend.signIn(credentials);
    UUID workspaceId = caller.subject().workspace().id();
    return new StatementCalls(
        new Client(backend, credentials, caller, threads.of(workspaceId)), pages, () -> draining);
  }

  /** Refuses new statements from now on. Those that run can still be followed and fetched. */
  public void drain() {
    draining = true;
  }
}
