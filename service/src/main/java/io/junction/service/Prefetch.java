package io.junction.service;

import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.JunctionException;
import io.junction.engine.Scope;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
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
 * them at hand when the engine asks. A write in the worker gets its target while the gate decides.
 */
public final class Prefetch {
  private static final Logger LOG = LoggerFactory.getLogger(Prefetch.class);

  /** A table that finds no free thread is left for its reader to load. */
  private final Executor threads =
      new ThreadPoolExecutor(
          0, 4, 10, TimeUnit.SECONDS, new SynchronousQueue<>(), new DiscardPolicy());

  private final UpstreamGateway upstream;
  private final Datasets datasets;
  private final boolean hasFace;

  public Prefetch(UpstreamGateway upstream, Datasets datasets, boolean hasFace) {
    this.upstream = upstream;
    this.datasets = datasets;
    this.hasFace = hasFace;
  }

  public void forWorker(Claim claim, UUID datasetId) {
    Consumer<Dataset> load = table -> upstream.loadFor(claim.operationId(), claim.attempt(), table);
    threads.execute(() -> quietly(() -> datasets.find(datasetId).ifPresent(load)));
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
            dataset -> hasFace && !dataset.isView() && scope.isolation().transactionId() == null)
        .distinct()
        .forEach(table -> threads.execute(() -> quietly(() -> load.accept(table))));
  }

  private static void quietly(Runnable load) {
    try {
      load.run();
    } catch (JunctionException e) {
      LOG.debug("A table is left for its reader to load", e);
    }
  }
}
