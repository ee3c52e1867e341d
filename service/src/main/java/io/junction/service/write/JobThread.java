package io.junction.service.write;

import static java.util.Objects.requireNonNull;

import io.junction.engine.Polling;
import io.junction.protocol.EngineReport;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** An attempt's work on a thread of its own, which leaves the activity's to send heartbeats. */
final class JobThread {
  private final FutureTask<EngineReport> task;

  private JobThread(Callable<EngineReport> work) {
    this.task = new FutureTask<>(work);
  }

  static JobThread start(String name, Callable<EngineReport> work) {
    JobThread started = new JobThread(work);
    Thread thread = new Thread(started.task, name);
    thread.setDaemon(true);
    thread.start();
    return started;
  }

  /** The work's report, or that it was revoked once it is no longer wanted. It may still run. */
  EngineReport await(BooleanSupplier wanted, Function<Throwable, EngineReport> onFailure) {
    try {
      return Polling.await(task, wanted).orElseGet(Verdicts::revoked);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Verdicts.revoked();
    } catch (ExecutionException e) {
      return onFailure.apply(requireNonNull(e.getCause()));
    }
  }

  /** The same, and it throws what the work threw. */
  EngineReport await(BooleanSupplier wanted) {
    return await(
        wanted,
        failure -> {
          throw failure instanceof RuntimeException unchecked
              ? unchecked
              : new IllegalStateException(failure);
        });
  }

  void interrupt() {
    task.cancel(true);
  }
}
