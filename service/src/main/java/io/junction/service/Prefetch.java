package io.junction.service;

import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.JunctionException;
import io.junction.engine.Scope;
import io.junction.ledger.index.Dataset;
import io.junction.protocol.Claim;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads a statement's tables while the engine is still parsing it, so that this process's face has
 * them at hand when the engine asks.
 */
public final class Prefetch {
  private static final Logger LOG = LoggerFactory.getLogger(Prefetch.class);

  /** A table that finds no free thread is left for the face to load. */
  private final Executor threads =
      new ThreadPoolExecutor(
          0, 4, 10, TimeUnit.SECONDS, new SynchronousQueue<>(), new DiscardPolicy());

  private final UpstreamGateway upstream;
  private final boolean enabled;

  /** Not enabled in a process without a face, where nobody would ask. */
  public Prefetch(UpstreamGateway upstream, boolean enabled) {
    this.upstream = upstream;
    this.enabled = enabled;
  }

  public void forAttempt(Claim claim, Scope scope) {
    start(scope, table -> upstream.loadFor(claim.operationId(), claim.attempt(), table));
  }

  public void forQuery(UUID id, Scope scope) {
    start(scope, table -> upstream.loadForQuery(id, table));
  }

  private void start(Scope scope, Consumer<Dataset> load) {
    scope.datasets().stream()
        .filter(
            dataset -> enabled && !dataset.isView() && scope.isolation().transactionId() == null)
        .distinct()
        .forEach(table -> threads.execute(() -> quietly(load, table)));
  }

  private static void quietly(Consumer<Dataset> load, Dataset table) {
    try {
      load.accept(table);
    } catch (JunctionException e) {
      LOG.debug("{} is left for the face to load", table.fullName(), e);
    }
  }
}
