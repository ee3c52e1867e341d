package io.junction.simulation;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.Outcome;
import io.junction.ledger.operation.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Runs the simulation. {@code -Djunction.seed} sets the first seed, and {@code -Djunction.runs} how
 * many.
 */
class SimulationTest {
  private static final long FIRST_SEED = Long.getLong("junction.seed", 0);
  private static final int USUAL_RUNS = 100_000 / Simulation.WRITES;
  private static final int RUNS = Integer.getInteger("junction.runs", USUAL_RUNS);

  @Test
  void keepsThePromisesAndSettles() {
    Map<Outcome, Long> outcomes = new EnumMap<>(Outcome.class);
    Map<Fault, Integer> faults = new EnumMap<>(Fault.class);
    Set<Edge> taken = new HashSet<>();
    AtomicInteger groups = new AtomicInteger();
    LongStream.range(FIRST_SEED, FIRST_SEED + RUNS)
        .parallel()
        .mapToObj(Simulation::run)
        .forEach(
            report -> {
              synchronized (taken) {
                report.outcomes().forEach((outcome, n) -> outcomes.merge(outcome, n, Long::sum));
                report.faults().forEach((fault, n) -> faults.merge(fault, n, Integer::sum));
                taken.addAll(report.edges());
                groups.addAndGet(report.groups());
              }
            });

    long operations = outcomes.values().stream().mapToLong(Long::longValue).sum();
    int fired = faults.values().stream().mapToInt(Integer::intValue).sum();
    System.out.printf(
        "%d operations %s%n%d faults %s%n%d kinds of transition%n%d groups%n",
        operations, outcomes, fired, faults, taken.size(), groups.get());
    assertThat(outcomes).doesNotContainKey(Outcome.OPEN);
    if (RUNS >= USUAL_RUNS) {
      assertThat(operations).isGreaterThanOrEqualTo(100_000);
      assertThat(outcomes.get(Outcome.COMMITTED)).isGreaterThan(operations / 2);
      assertThat(fired).isGreaterThanOrEqualTo(10_000);
      assertThat(groups.get()).isGreaterThanOrEqualTo(500);
      assertThat(faults).containsOnlyKeys(Fault.values());
      assertThat(taken).containsExactlyInAnyOrderElementsOf(Edge.possible());
    }
  }

  @Test
  void aSeedRepeatsItsRunExactly() {
    for (long seed = 0; seed < 20; seed++) {
      assertThat(Simulation.run(seed))
          .isEqualTo(Simulation.run(seed))
          .isNotEqualTo(Simulation.run(seed + 1));
    }
  }

  @Test
  void theDocsStateDiagramHasThePossibleTransitions() throws IOException {
    Stream<Edge> drawn =
        Pattern.compile("(?m)^  (\\w+) --> (\\w+): (.*)$")
            .matcher(Files.readString(Path.of("../docs/architecture.md")))
            .results()
            .flatMap(
                arrow ->
                    Stream.of(arrow.group(3).split(", ", -1))
                        .map(event -> new Edge(arrow.group(1), event, arrow.group(2))));

    assertThat(drawn).containsExactlyInAnyOrderElementsOf(Edge.possible());
  }

  @Test
  void thePossibleTransitionsCoverEveryEvent() {
    assertThat(Edge.possible().stream().map(Edge::event).collect(toSet()))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Event.class.getPermittedSubclasses()).map(Class::getSimpleName).toList());
  }
}
