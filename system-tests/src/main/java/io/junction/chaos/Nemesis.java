package io.junction.chaos;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/**
 * Starts faults as the workload advances. The seed decides which fault starts with which write, so
 * a slower machine meets the same faults. What each one hits depends on timing.
 */
final class Nemesis implements AutoCloseable {
  /** A fault that starts as that write is handed out, and the seed of its own choices. */
  record Planned(int write, FaultKind kind, long seed) {}

  private final Map<FaultKind, Injection> injections;
  private final Map<Integer, List<Planned>> schedule;
  private final ChaosHistory history;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> started = new ArrayList<>();

  /** Processes are hit one at a time: a worker cannot start while a server is down. */
  private final Semaphore processes = new Semaphore(1);

  private volatile boolean wanted = true;

  Nemesis(Map<FaultKind, Injection> injections, List<Planned> schedule, ChaosHistory history) {
    this.injections = injections;
    this.schedule = schedule.stream().collect(groupingBy(Planned::write));
    this.history = history;
  }

  /**
   * Shuffles each family's kinds, so that all come once before any comes twice, and spreads them
   * over the writes. The last fault of every family starts with the last of those writes.
   */
  static List<Planned> schedule(long seed, int writes, Set<FaultKind> kinds) {
    // Derives a second seed, so that faults and writes are not correlated.
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<Planned> schedule = new ArrayList<>();
    for (FaultKind.Family family : FaultKind.Family.values()) {
      List<FaultKind> deck =
          new ArrayList<>(kinds.stream().filter(kind -> kind.family() == family).sorted().toList());
      int count = deck.isEmpty() ? 0 : Math.max(deck.size(), writes / family.writesPerFault());
      for (int i = 0; i < count; i++) {
        if (i % deck.size() == 0) {
          Collections.shuffle(deck, random);
        }
        double place = i == count - 1 ? count : i + 0.5 + random.nextDouble() / 2;
        int write = (int) (place * (writes - 1) / count);
        schedule.add(new Planned(write, deck.get(i % deck.size()), random.nextLong()));
      }
    }
    return schedule;
  }

  /** Starts the faults due with this write. One for a process first waits for the one before. */
  synchronized void before(Write write) throws InterruptedException {
    for (Planned planned : schedule.getOrDefault(write.id(), List.of())) {
      if (planned.kind().family() == FaultKind.Family.PROCESS) {
        processes.acquire();
      }
      started.add(threads.submit(() -> inject(planned)));
    }
  }

  /** Gives up the faults that still wait for a chance, and waits until the rest are lifted. */
  synchronized void finish() throws InterruptedException, ExecutionException {
    wanted = false;
    for (Future<?> fault : started) {
      fault.get();
    }
  }

  private boolean inject(Planned planned) throws InterruptedException {
    FaultKind kind = planned.kind();
    history.injecting(kind);
    try {
      Optional<String> hit =
          requireNonNull(injections.get(kind)).run(new Random(planned.seed()), () -> wanted);
      hit.ifPresentOrElse(what -> history.lifted(kind, what), () -> history.missed(kind));
      return hit.isPresent();
    } finally {
      if (kind.family() == FaultKind.Family.PROCESS) {
        processes.release();
      }
    }
  }

  @Override
  public void close() {
    wanted = false;
    threads.shutdownNow();
  }
}
