package io.junction.activities;

import io.junction.contract.Statement;
import io.junction.ledger.db.Notifications;
import io.junction.ledger.operation.History;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.client.ActivityCompletionClient;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Lets the status activity wait for a write's end without one of the slots that writes need. */
@Singleton
final class StatusWaits {
  private final History history;
  private final Notifications notifications;
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(2, 2, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>());

  @Inject
  StatusWaits(History history, Notifications notifications) {
    this.history = history;
    this.notifications = notifications;
    threads.allowCoreThreadTimeOut(true);
  }

  /**
   * Returns the entry as it is. If there is something to wait for, Temporal ignores that, and gets
   * the activity's result later. Should that be lost, the caller asks again.
   */
  Statement answer(UUID id, Duration wait) {
    Statement known = history.brief(id);
    if (!known.ended() && !wait.isZero()) {
      ActivityExecutionContext activity = Activity.getExecutionContext();
      ActivityCompletionClient temporal =
          activity.getWorkflowClient().newActivityCompletionClient();
      byte[] task = activity.getTaskToken();
      activity.doNotCompleteOnReturn();
      var unused =
          notifications
              .watch(id, wait, () -> history.brief(id), Statement::ended, threads)
              .exceptionally(unavailable -> known)
              .thenAcceptAsync(statement -> temporal.complete(task, statement), threads);
    }
    return known;
  }
}
