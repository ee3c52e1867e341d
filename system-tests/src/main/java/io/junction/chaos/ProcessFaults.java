package io.junction.chaos;

import static java.util.Map.entry;

import io.junction.lab.Lab;
import io.junction.local.Child;
import io.junction.local.LocalStack;
import io.junction.local.LocalWorker;
import io.junction.local.Waits;
import io.junction.temporal.StepOptions;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;

/** Faults by signal. Each is lifted when its process is ready again. */
final class ProcessFaults {
  private static final Duration HEARTBEAT = StepOptions.HEARTBEAT_TIMEOUT;

  private ProcessFaults() {}

  static Map<FaultKind, Injection> onWorkers(Lab lab) {
    Child[] workers = lab.workers().stream().map(LocalWorker::process).toArray(Child[]::new);
    return Map.ofEntries(
        entry(FaultKind.KILL_WORKER, restart(Child::kill, workers)),
        entry(FaultKind.SIGTERM_WORKER, restart(Child::terminate, workers)),
        entry(
            FaultKind.PAUSE_WORKER, pause(Duration.ofSeconds(1), HEARTBEAT.dividedBy(2), workers)),
        entry(
            FaultKind.PAUSE_WORKER_PAST_HEARTBEAT,
            pause(HEARTBEAT.plusSeconds(2), HEARTBEAT.plusSeconds(6), workers)));
  }

  static Map<FaultKind, Injection> onServers(LocalStack stack) {
    return Map.of(
        FaultKind.RESTART_SPARK, restart(Child::kill, stack.spark()),
        FaultKind.RESTART_TEMPORAL, restart(Child::kill, stack.temporal()),
        FaultKind.RESTART_POSTGRES, restart(Child::kill, stack.postgres()));
  }

  /**
   * Moves Spark's earlier stops an hour back before each kill. Three within an hour would have
   * Junction hold the run's one principal back for minutes.
   */
  static Injection hoursApart(Lab lab, Injection kill) {
    return (random, wanted) -> {
      try (Connection db = lab.jdbc();
          Statement sql = db.createStatement()) {
        sql.execute("UPDATE junction.spark_losses SET lost_at = lost_at - interval '1 hour'");
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
      return kill.run(random, wanted);
    };
  }

  /** Kills all workers at once, and returns when they are ready again. */
  static void restartWorkers(Lab lab) {
    List<Child> workers = lab.workers().stream().map(worker -> alive(worker.process())).toList();
    Waits.inParallel(workers, Child::restart);
  }

  private static Injection restart(Consumer<Child> stop, Child... among) {
    return (random, wanted) -> {
      Child victim = pickAlive(random, among);
      long pid = victim.pid();
      stop.accept(victim);
      victim.start();
      return victim.pid() == pid ? Optional.empty() : Optional.of(victim.name());
    };
  }

  private static Injection pause(Duration min, Duration max, Child... among) {
    return (random, wanted) -> {
      Child victim = pickAlive(random, among);
      Duration length = Injection.between(random, min, max);
      victim.pause();
      try {
        Thread.sleep(length.toMillis());
        return victim.paused()
            ? Optional.of(victim.name() + " for " + length.toMillis() + " ms")
            : Optional.empty();
      } finally {
        victim.resume();
      }
    };
  }

  private static Child pickAlive(Random random, Child... among) {
    return alive(Injection.oneOf(random, List.of(among)));
  }

  /** Restarting a process that died by itself would hide that it did. */
  private static Child alive(Child victim) {
    if (!victim.alive()) {
      throw new IllegalStateException(victim.name() + " died by itself. See " + victim.log());
    }
    return victim;
  }
}
