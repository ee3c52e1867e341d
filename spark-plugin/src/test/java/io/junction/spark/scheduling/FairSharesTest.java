package io.junction.spark.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.spark.scheduling.FairShares.Demand;
import io.junction.spark.scheduling.FairShares.State;
import io.junction.spark.scheduling.FairShares.Task;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FairSharesTest {
  private static final Duration LONG = FairShares.LONG_TASK;

  @Test
  void theYoungestTasksGoAndNoMoreThanTheWaiterCanUse() {
    assertThat(victims(8, holding(1, 8), waiting(2))).containsExactly(8L, 7L);
  }

  @Test
  void aWaiterGetsAnEqualShareAtMost() {
    assertThat(victims(8, holding(1, 8), waiting(50))).hasSize(4);
    assertThat(victims(9, holding(1, 6), holding(11, 13), waiting(50))).containsExactly(6L, 5L, 4L);
    assertThat(victims(7, holding(1, 4), holding(11, 13))).isEmpty();
  }

  @Test
  void aWorkspaceKeepsItsOldestTaskHoweverManyWait() {
    assertThat(victims(2, holding(1, 2), waiting(1), waiting(1), waiting(1))).containsExactly(2L);

    Demand oneStuck = withLast(State.STUCK, 1);
    assertThat(victims(2, oneStuck, waiting(1))).isEmpty();
  }

  @Test
  void nothingGoesWhileASlotIsFreeOrAboutToBe() {
    assertThat(victims(9, holding(1, 8), waiting(1))).isEmpty();
    assertThat(victims(8, withLast(State.STOPPING, 7), waiting(1))).isEmpty();
    assertThat(victims(8, new Demand(true, 50, tasks(1, 8, LONG.minusMillis(1))), waiting(1)))
        .isEmpty();
  }

  @Test
  void anotherTaskGoesInPlaceOfOneThatDoesNotStop() {
    assertThat(victims(8, withLast(State.STUCK, 7), waiting(1))).containsExactly(7L);
  }

  @Test
  void sparksOtherUsersKeepTheirTasks() {
    assertThat(victims(8, new Demand(false, 0, tasks(1, 8, LONG)), waiting(4))).isEmpty();
  }

  private static List<Long> victims(int slots, Demand... demands) {
    return FairShares.victims(slots, List.of(demands));
  }

  private static Demand holding(long first, long last) {
    return new Demand(true, 50, tasks(first, last, LONG));
  }

  private static Demand withLast(State state, long running) {
    Stream<Task> last = Stream.of(new Task(running + 1, LONG, state));
    return new Demand(true, 50, Stream.concat(tasks(1, running, LONG).stream(), last).toList());
  }

  private static Demand waiting(int tasks) {
    return new Demand(true, tasks, List.of());
  }

  private static List<Task> tasks(long first, long last, Duration age) {
    return LongStream.rangeClosed(first, last)
        .mapToObj(id -> new Task(id, age, State.RUNNING))
        .toList();
  }
}
