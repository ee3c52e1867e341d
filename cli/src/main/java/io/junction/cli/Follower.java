package io.junction.cli;

import io.junction.client.JunctionClient;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Polls one statement until it ends, showing progress and handling Ctrl-C. */
final class Follower implements AutoCloseable {
  /** Short, because Ctrl-C is acted on between calls. */
  static final Duration POLL = Duration.ofSeconds(1);

  private final Shell shell;
  private final JunctionClient client;
  private final Progress progress;
  private final AtomicInteger interrupts = new AtomicInteger();
  private Runnable restore = () -> {};
  private boolean reached;
  private boolean accepted;

  Follower(Shell shell, JunctionClient client) {
    this.shell = shell;
    this.client = client.resendingWhile(this::worthResending);
    this.progress = new Progress(shell);
  }

  /** From now on, Ctrl-C cancels the statement, and a second Ctrl-C stops waiting for it. */
  void cancelOnInterrupt() {
    Thread waiter = Thread.currentThread();
    restore = shell.interrupts().divert(() -> onInterrupt(waiter));
  }

  private void onInterrupt(Thread waiter) {
    if (interrupts.incrementAndGet() == 1) {
      progress.note("Cancelling. Press Ctrl-C again to leave without the outcome.");
    } else {
      waiter.interrupt();
    }
  }

  /** Whether any request may have got through to the server. */
  boolean reached() {
    return reached;
  }

  /** A client that resends a request while that is safe. */
  JunctionClient client() {
    return client;
  }

  /** The statement once it has ended, or as last seen if it cannot be followed any further. */
  Statement follow(Statement first) {
    reached = true;
    accepted = true;
    Statement statement = first;
    boolean cancelSent = false;
    try {
      while (!statement.ended()) {
        progress.show(statement);
        if (interrupts.get() > 0 && !cancelSent) {
          cancelSent = true;
          cancel(statement);
        }
        statement = client.refresh(statement, POLL);
      }
    } catch (JunctionException e) {
      progress.note("Stopped following the statement. " + e.detail());
    }
    if (interrupts.get() > 0 && statement.outcome() == Outcome.COMMITTED) {
      progress.note("The write committed before it could be cancelled.");
    }
    return statement;
  }

  private void cancel(Statement statement) {
    try {
      client.cancel(statement.id());
    } catch (JunctionException e) {
      progress.note("It could not be cancelled. " + e.detail());
    }
  }

  private boolean worthResending(JunctionException failure) {
    reached |= !Endpoint.neverConnected(failure);
    // After Ctrl-C, sending the statement again could start a write that is no longer wanted.
    if (!reached || (interrupts.get() > 0 && !accepted)) {
      return false;
    }
    progress.show("Trying again. " + failure.detail());
    return true;
  }

  @Override
  public void close() {
    restore.run();
    progress.close();
    // Clears the interrupt of a second Ctrl-C, which would abort the report.
    Thread.interrupted();
  }
}
