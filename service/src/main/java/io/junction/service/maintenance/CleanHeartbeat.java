package io.junction.service.maintenance;

import io.junction.ledger.maintenance.Cleanings;
import io.junction.service.StepCancelled;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/** Throws {@link StepCancelled} once a pass must stop. It is cheap enough to run for each file. */
final class CleanHeartbeat implements Runnable {
  private static final Duration PERIOD = Duration.ofSeconds(1);

  private final BooleanSupplier wanted;
  private final Runnable renew;
  private long last = System.nanoTime();

  CleanHeartbeat(BooleanSupplier wanted, Runnable renew) {
    this.wanted = wanted;
    this.renew = renew;
  }

  @Override
  public void run() {
    if (System.nanoTime() - last > PERIOD.toNanos()) {
      beforeStep();
    }
  }

  /** Asks however soon after the last time. */
  void beforeStep() {
    last = System.nanoTime();
    if (Thread.currentThread().isInterrupted() || !wanted.getAsBoolean()) {
      throw new StepCancelled(new CancellationException("The run is no longer wanted."));
    }
    try {
      renew.run();
    } catch (Cleanings.Superseded superseded) {
      throw new StepCancelled(superseded);
    }
  }
}
