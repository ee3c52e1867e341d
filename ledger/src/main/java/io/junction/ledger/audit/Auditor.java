package io.junction.ledger.audit;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.junction.contract.Audit;
import io.junction.contract.Coded;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Guards against the gate and Spark reading a statement differently, by comparing the tables that
 * Spark loads with those that the gate admitted.
 */
@Singleton
public final class Auditor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Auditor.class);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);

  /** What happens to a table that the gate did not see. */
  public enum Mode implements Coded {
    OFF,
    /** It is recorded. The statement is neither delayed nor failed. */
    SHADOW,
    /** It is recorded and denied. */
    ENFORCE
  }

  private final Mode mode;
  private final AuditLog log;
  private final Set<UUID> observed =
      Collections.newSetFromMap(
          Caffeine.newBuilder().maximumSize(100_000).<UUID, Boolean>build().asMap());

  /** Stores off the statement's path. When it falls behind, the caller stores for itself. */
  private final ExecutorService writer =
      new ThreadPoolExecutor(
          1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(10_000), new CallerRunsPolicy());

  private final HeartbeatCounter counter = new HeartbeatCounter();

  @Inject
  public Auditor(Mode mode, AuditLog log) {
    this.mode = mode;
    this.log = log;
  }

  /** Notes that Spark loads a dataset for a statement, and refuses it if the mode says so. */
  public void observe(UUID statementId, Dataset dataset, boolean admitted) {
    if (mode == Mode.OFF) {
      return;
    }
    if (observed.add(statementId)) {
      // The worker that counts the statement may be another process.
      store(() -> log.addSighting(statementId));
    }
    if (admitted) {
      return;
    }
    LOG.warn(
        "Statement {} loads {}, which the gate did not admit", statementId, dataset.fullName());
    if (mode == Mode.SHADOW) {
      store(() -> log.addDisagreement(statementId, dataset, false));
      return;
    }
    log.addDisagreement(statementId, dataset, true);
    throw new JunctionException(
        ErrorCode.NOT_AUTHORIZED,
        "Spark asked for %s, which the gate did not find in the statement. Send it again; if that fails too, tell an operator."
            .formatted(dataset.fullName()));
  }

  /**
   * Counts a statement that Spark is done with. It is a verdict only if it ran to its end and a
   * face saw it load a table. If that face's note comes late, the statement counts as unmeasured.
   */
  public void conclude(UUID statementId, boolean ranToEnd) {
    if (mode == Mode.OFF) {
      return;
    }
    boolean seenHere = observed.remove(statementId);
    store(
        () -> {
          boolean seen = log.takeSighting(statementId) || seenHere;
          counter
              .count(seen && ranToEnd)
              .ifPresent(beat -> log.heartbeat(beat.period(), beat.verdicts(), beat.unmeasured()));
        });
  }

  public Audit.Report report() {
    return EnforceReadiness.report(mode, log.totals(), log.disagreements());
  }

  private void store(Runnable write) {
    writer.execute(
        () -> {
          try {
            write.run();
          } catch (RuntimeException e) {
            LOG.error("The auditor could not store a record", e);
          }
        });
  }

  /** Waits for what is still to be stored: a lost disagreement would read as a clean streak. */
  @Override
  public void close() {
    writer.shutdown();
    try {
      if (!writer.awaitTermination(CLOSE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
        LOG.error("The auditor stops with records that it could not store in time");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
