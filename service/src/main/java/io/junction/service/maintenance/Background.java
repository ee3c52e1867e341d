package io.junction.service.maintenance;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.engine.Polling;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.function.FailableRunnable;

/** Does work that can block on a thread of its own, while the task's thread heartbeats. */
final class Background {
  /** For the work to stop writing, so that its caller can delete all that it wrote. */
  private static final long STOP_MILLIS = 5_000;

  private Background() {}

  static void run(BooleanSupplier wanted, FailableRunnable<InterruptedException> work) {
    var unused =
        call(
            wanted,
            () -> {
              work.run();
              return true;
            });
  }

  /** Interrupts the work, and throws, once it is no longer wanted. */
  static <T> T call(BooleanSupplier wanted, Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task, "compaction");
    thread.setDaemon(true);
    thread.start();
    try {
      try {
        return Polling.await(task, wanted).orElseThrow(Background::stopped);
      } finally {
        task.cancel(true);
        thread.join(STOP_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw stopped();
    } catch (ExecutionException e) {
      throw ExceptionUtils.asRuntimeException(e.getCause());
    }
  }

  private static JunctionException stopped() {
    return new JunctionException(ErrorCode.UNAVAILABLE, "The compaction was stopped.");
  }
}
