package io.junction.simulation;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Supplier;

/** Makes every random choice of a run, and injects the faults until their time is over. */
final class Nemesis {
  /** The death of the worker that runs the calling code. Nothing in that code catches it. */
  static final class Crash extends Error {
    private static final long serialVersionUID = 1L;

    Crash() {
      super(null, null, false, false);
    }
  }

  /** When the faults stop. */
  static final long CALM_MILLIS = 60_000;

  static final int MAX_DELAY_MILLIS = 40_000;

  final Random random;
  final Map<Fault, Integer> fired = new EnumMap<>(Fault.class);
  private final Scheduler scheduler;
  private final double rate;

  private final long seed;

  private boolean inTransaction;

  Nemesis(long seed, Scheduler scheduler) {
    // Neighbouring seeds give Random alike first numbers.
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.scheduler = scheduler;
    this.seed = seed;
    this.rate = oneOf(List.of(0.003, 0.01, 0.04));
  }

  boolean strikes(Fault fault) {
    boolean strikes =
        fault.isIn(seed) && scheduler.millis() < CALM_MILLIS && chance(rate * fault.weight);
    if (strikes) {
      fired.merge(fault, 1, Integer::sum);
    }
    return strikes;
  }

  /** Comes before every call that leaves a worker. Other processes may run, and faults strike. */
  void step() {
    if (inTransaction) {
      return;
    } else if (strikes(Fault.STALL)) {
      scheduler.sleep(delay());
    } else if (chance(0.12)) {
      scheduler.sleep(random.nextInt(100));
    }
    if (strikes(Fault.CRASH)) {
      throw new Crash();
    } else if (strikes(Fault.OUTAGE)) {
      throw unavailable();
    }
  }

  /** Runs work that no other process sees half done. */
  <T> T atomically(Supplier<T> work) {
    inTransaction = true;
    try {
      return work.get();
    } finally {
      inTransaction = false;
    }
  }

  /** Runs work on a worker. Empty if that died or could not reach a service. */
  <T> Optional<T> onWorker(Supplier<T> work) {
    try {
      return Optional.of(work.get());
    } catch (Crash crash) {
      return Optional.empty();
    } catch (JunctionException e) {
      if (e.refusal()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Runs work until a worker gets through it, as Temporal does. */
  <T> T untilDone(Supplier<T> work) {
    while (true) {
      if (strikes(Fault.DOUBLED_STEP)) {
        later(() -> onWorker(work));
      }
      Optional<T> result = onWorker(work);
      if (result.isPresent()) {
        return result.get();
      }
      scheduler.sleep(1_000);
    }
  }

  void later(Runnable process) {
    scheduler.spawn(delay(), process);
  }

  /** Often short enough to race with the next steps, and often past the timeouts. */
  int delay() {
    return random.nextInt(oneOf(List.of(100, 1_000, MAX_DELAY_MILLIS)));
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  UUID newId() {
    return new UUID(random.nextLong(), random.nextLong());
  }

  static JunctionException unavailable() {
    return new JunctionException(ErrorCode.UNAVAILABLE, "A service is not answering.");
  }
}
