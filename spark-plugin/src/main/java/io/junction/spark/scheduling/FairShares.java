package io.junction.spark.scheduling;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * Chooses the tasks that make room, until no pool waits while another has two more slots than it.
 * The youngest go first, which wastes the least work. A pool's oldest task never goes, so each task
 * ends some time, however often it is killed before it is the oldest.
 */
final class FairShares {
  /** A pool whose tasks are all younger than this is about to free its slots by itself. */
  static final Duration LONG_TASK = Duration.ofSeconds(1);

  /** Where a running task stands. */
  enum State {
    RUNNING,
    /** It was killed a moment ago, so its slot is as good as free. */
    STOPPING,
    /** It was killed and runs on. Spark notices a kill only between two rows. */
    STUCK
  }

  record Task(long id, Duration age, State state) {}

  /**
   * One pool.
   *
   * @param ours whether it is a workspace's. The tasks of Spark's other users are never killed
   * @param waiting its tasks that have no slot
   */
  record Demand(boolean ours, int waiting, List<Task> tasks) {}

  private FairShares() {}

  /** The ids of the tasks to kill. */
  static List<Long> victims(int slots, List<Demand> demands) {
    List<Share> shares = demands.stream().map(Share::new).toList();
    int free = slots - shares.stream().mapToInt(share -> share.held).sum();
    List<Long> victims = new ArrayList<>();
    while (true) {
      Optional<Share> neediest =
          shares.stream().filter(share -> share.waiting > 0).min(comparingInt(share -> share.held));
      if (neediest.isEmpty()) {
        return victims;
      }
      Share taker = neediest.get();
      if (free > 0) {
        free--;
      } else {
        Optional<Share> giver =
            shares.stream()
                .filter(share -> !share.killable.isEmpty() && share.held >= taker.held + 2)
                .max(comparingInt(share -> share.held));
        if (giver.isEmpty()) {
          return victims;
        }
        victims.add(giver.get().killable.removeLast());
        giver.get().held--;
      }
      taker.held++;
      taker.waiting--;
    }
  }

  private static final class Share {
    /** Oldest first. */
    private final Deque<Long> killable = new ArrayDeque<>();

    private int held;
    private int waiting;

    Share(Demand demand) {
      List<Task> tasks = demand.tasks();
      held = (int) tasks.stream().filter(task -> task.state() != State.STOPPING).count();
      waiting = demand.waiting();
      if (demand.ours() && tasks.stream().anyMatch(task -> task.age().compareTo(LONG_TASK) >= 0)) {
        // Spark numbers tasks in the order of their launch.
        tasks.stream()
            .filter(task -> task.state() == State.RUNNING)
            .sorted(comparing(Task::id))
            .skip(1)
            .forEach(task -> killable.add(task.id()));
      }
    }
  }
}
