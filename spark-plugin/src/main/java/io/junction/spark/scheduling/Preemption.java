package io.junction.spark.scheduling;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import io.junction.spark.scheduling.FairShares.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.Pool;
import org.apache.spark.scheduler.Schedulable;
import org.apache.spark.scheduler.TaskInfo;
import org.apache.spark.scheduler.TaskScheduler;
import org.apache.spark.scheduler.TaskSetManager;
import org.apache.spark.util.ThreadUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes slots from a workspace that has more than its {@link FairShares share} while another waits.
 * Spark's fair scheduler only hands out slots that are free. It queues a killed task again, and
 * does not count that as a failure.
 */
public final class Preemption implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Preemption.class);
  private static final long TICK_MILLIS = 25;
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(1);

  /** Spark sorts all pools whenever a slot is free, and never removes one. */
  private static final int MAX_IDLE_POOLS = 100;

  private final SparkContext spark;
  private final TaskScheduler scheduler;
  private final ScheduledExecutorService timer =
      ThreadUtils.newDaemonSingleThreadScheduledExecutor("junction-preemption");

  /** The killed tasks that were still running at the last look. Only the timer's thread uses it. */
  private Map<Long, Instant> killedAt = new HashMap<>();

  private Preemption(SparkContext spark) {
    this.spark = spark;
    this.scheduler = spark.taskScheduler();
  }

  /** Watches a context whose scheduler has started. */
  public static Preemption start(SparkContext spark) {
    Preemption preemption = new Preemption(spark);
    var unused =
        preemption.timer.scheduleWithFixedDelay(
            preemption::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
    return preemption;
  }

  private void tick() {
    try {
      // Spark changes its pools and stages under this lock.
      synchronized (scheduler) {
        removeIdlePools();
        if (scheduler.rootPool().runningTasks() > 1) {
          makeRoom();
        }
      }
    } catch (RuntimeException e) {
      LOG.warn("The workspaces' shares were not checked", e);
    }
  }

  private void makeRoom() {
    int slots =
        spark.maxNumConcurrentTasks(spark.resourceProfileManager().defaultResourceProfile());
    if (scheduler.rootPool().runningTasks() < slots) {
      return;
    }
    Instant now = Instant.now();
    Map<Long, Instant> stillRunning = new HashMap<>();
    List<FairShares.Demand> demands = new ArrayList<>();
    for (Schedulable pool : scheduler.rootPool().schedulableQueue()) {
      FairShares.Demand demand = demand(pool, slots, now);
      demands.add(demand);
      demand.tasks().stream()
          .filter(task -> killedAt.containsKey(task.id()))
          .forEach(task -> stillRunning.put(task.id(), killedAt.get(task.id())));
    }
    killedAt = stillRunning;
    for (long task : FairShares.victims(slots, demands)) {
      killedAt.put(task, now);
      LOG.warn("Task {} is killed to make room for another workspace", task);
      // Without an interrupt, which would keep a writing task from deleting its files.
      scheduler.killTaskAttempt(task, false, "to make room for another workspace");
    }
  }

  private FairShares.Demand demand(Schedulable pool, int slots, Instant now) {
    int waiting = 0;
    List<FairShares.Task> tasks = new ArrayList<>();
    for (Schedulable member : pool.schedulableQueue()) {
      if (member instanceof TaskSetManager stage) {
        waiting += waiting(stage, slots);
        for (Object id : asJava(stage.runningTasksSet())) {
          tasks.add(task(stage.taskInfos().apply(id), now));
        }
      }
    }
    return new FairShares.Demand(WorkspacePools.isOurs(pool.name()), waiting, tasks);
  }

  private static int waiting(TaskSetManager stage, int limit) {
    if (stage.isZombie()) {
      return 0;
    }
    // Tasks start in order, so those that wait are found soonest from the end.
    return (int)
        IntStream.iterate(stage.numTasks() - 1, index -> index >= 0, index -> index - 1)
            .filter(index -> !stage.successful()[index] && stage.copiesRunning()[index] == 0)
            .limit(limit)
            .count();
  }

  private FairShares.Task task(TaskInfo info, Instant now) {
    Instant killed = killedAt.get(info.taskId());
    State state = State.RUNNING;
    if (killed != null) {
      state = now.isBefore(killed.plus(TIME_TO_STOP)) ? State.STOPPING : State.STUCK;
    }
    return new FairShares.Task(
        info.taskId(), Duration.ofMillis(info.timeRunning(now.toEpochMilli())), state);
  }

  private void removeIdlePools() {
    Pool root = scheduler.rootPool();
    if (root.schedulableNameToSchedulable().size() > MAX_IDLE_POOLS) {
      root.schedulableQueue().stream()
          .filter(pool -> WorkspacePools.isOurs(pool.name()) && pool.schedulableQueue().isEmpty())
          .toList()
          .forEach(root::removeSchedulable);
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
