package io.junction.service.statement;

import io.junction.protocol.WriteRequest;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Starts the workflow that drives a write. */
public interface WorkflowStarter {
  /** A workflow that has started. */
  interface Started {
    /**
     * Completes when the workflow ends, with the id of the entry that answered for the write. It
     * fails if the workflow refused the write, and is empty if it failed otherwise or time is up.
     */
    CompletableFuture<Optional<UUID>> result(Duration timeout);
  }

  /** If this fails as {@code UNAVAILABLE}, the workflow may have started all the same. */
  Started start(WriteRequest request);
}
