package io.junction.engine.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Waiting;
import io.junction.engine.Scope;
import io.junction.ledger.access.Subject;
import io.junction.ledger.crash.EngineLosses;
import io.junction.ledger.crash.Loss;
import io.junction.protocol.EngineReport;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps from Spark what has been found to stop it, and gives the {@link Suspects} their trials. */
final class CrashGuard {
  private static final Logger LOG = LoggerFactory.getLogger(CrashGuard.class);
  private static final Duration POLL = Duration.ofMillis(250);

  private final EngineLosses losses;
  private final SparkClient spark;

  CrashGuard(EngineLosses losses, SparkClient spark) {
    this.losses = losses;
    this.spark = spark;
  }

  /** The report of a statement that got no permit. */
  static EngineReport waiting() {
    String why =
        "Spark stopped, and the statements that were running take turns to show which one caused it.";
    return new EngineReport.Deferred(Waiting.of(Waiting.Reason.CAPACITY, why));
  }

  /**
   * Empty while the statement has to wait. Throws if it stopped Spark, if its principal or
   * workspace is held back, or if Spark is unavailable.
   */
  Optional<Permit> admit(UUID statementId, Subject subject) {
    List<Loss> recent = losses.ifInvolving(subject);
    Ruling ruling = recent.isEmpty() ? new Ruling.Free() : rule(recent, statementId, subject);
    if (ruling instanceof Ruling.AtFault) {
      LOG.warn("A statement of {} stopped Spark twice, and is refused", subject.actor());
      throw new JunctionException(
          ErrorCode.SQL_ERROR,
          "This statement brought Spark down twice, so it is not run again. It most likely needs more memory than Spark has: look for a very large string, array or group.");
    } else if (ruling instanceof Ruling.HeldBack held) {
      throw new JunctionException(
          ErrorCode.BUSY,
          "Spark stopped %s times in the last hour while it ran statements of %s, most likely for lack of memory. Its statements are held back for %s more seconds."
              .formatted(
                  held.stops(),
                  held.wholeWorkspace() ? "this workspace" : subject.principal(),
                  held.remaining().toSeconds() + 1));
    }
    boolean onTrial =
        ruling instanceof Ruling.Trial trial && losses.beginTrial(statementId, trial.limit());
    boolean runs =
        onTrial
            || ruling instanceof Ruling.Free
            || (ruling instanceof Ruling.BetweenTrials && !losses.trialRuns());
    boolean lostBefore = recent.stream().anyMatch(loss -> loss.statementId().equals(statementId));
    return runs
        ? Optional.of(new Permit(statementId, subject, onTrial, lostBefore))
        : Optional.empty();
  }

  private Ruling rule(List<Loss> recent, UUID statementId, Subject subject) {
    String currentStart = spark.currentStart();
    // No other statement need have been running to record the stop.
    recent.stream()
        .filter(loss -> loss.unconfirmed() && !loss.stop().equals(currentStart))
        .map(Loss::stop)
        .distinct()
        .forEach(losses::confirm);
    return new Suspects(recent, currentStart)
        .rule(statementId, subject.workspace().id(), subject.principal());
  }

  /**
   * The same for a query, which waits here. One that is sent again is the same suspect.
   *
   * @param wanted false ends the wait
   */
  Optional<Permit> admitQuery(Scope scope, BooleanSupplier wanted) {
    Subject subject = scope.subject();
    String query =
        Json.write(
            List.of(
                subject.workspace().id(),
                subject.principal(),
                scope.defaultCatalog(),
                scope.defaultSchema(),
                scope.sql(),
                scope.parameters()));
    UUID id = UUID.nameUUIDFromBytes(query.getBytes(UTF_8));
    Optional<Permit> permit = admit(id, subject);
    while (permit.isEmpty() && wanted.getAsBoolean() && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(POLL.toNanos());
      permit = admit(id, subject);
    }
    return permit;
  }

  /** Permission to run one statement once. Closing it ends the statement's trial. */
  final class Permit implements AutoCloseable {
    private final UUID statementId;
    private final Subject subject;
    private final boolean onTrial;
    private final boolean lostBefore;
    private final long start = System.nanoTime();
    private boolean abandoned;

    private Permit(UUID statementId, Subject subject, boolean onTrial, boolean lostBefore) {
      this.statementId = statementId;
      this.subject = subject;
      this.onTrial = onTrial;
      this.lostBefore = lostBefore;
    }

    /**
     * Makes the statement a suspect if Spark stopped under it or may yet, and clears it if Spark
     * answered.
     */
    EngineReport run(SparkSession session, Supplier<EngineReport> statement) {
      EngineReport report;
      try {
        report = statement.get();
      } finally {
        // A cancelled activity leaves by an exception.
        recordLoss(session);
      }
      if (lostBefore && !abandoned && !(report instanceof EngineReport.Interrupted)) {
        ifPossible(() -> losses.clear(statementId, session.plugin().start()));
      }
      return report;
    }

    private void recordLoss(SparkSession session) {
      Duration ran = Duration.ofNanos(System.nanoTime() - start);
      Optional<String> crash = session.crash();
      if (crash.isPresent()) {
        ifPossible(() -> losses.record(statementId, subject, crash.get(), ran));
      } else if (session.mayYetCrash()) {
        abandoned = true;
        ifPossible(
            () -> losses.recordUnconfirmed(statementId, subject, session.plugin().start(), ran));
      }
    }

    @Override
    public void close() {
      if (onTrial) {
        // The next suspect must not be running when what Spark was left with brings it down.
        ifPossible(
            () -> losses.endTrial(statementId, abandoned ? Suspects.WARM_UP : Duration.ZERO));
      }
    }

    /** The statement has run, and its report must reach the caller whatever happens here. */
    private void ifPossible(Runnable change) {
      try {
        change.run();
      } catch (JunctionException e) {
        LOG.warn("How a suspect of stopping Spark ended was not recorded", e);
      }
    }
  }
}
