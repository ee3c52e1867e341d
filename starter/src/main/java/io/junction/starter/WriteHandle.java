package io.junction.starter;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.protocol.WorkflowIds;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowStub;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** A write that was started. It goes on whether or not anyone waits. Threads may share it. */
public final class WriteHandle {
  static final String CANCEL_SIGNAL = "cancel";

  private static final Duration MIN_POLL = Duration.ofMillis(200);
  private static final Duration MAX_POLL = Duration.ofSeconds(30);
  private static final Duration MAX_OUTAGE = Duration.ofMinutes(2);
  private static final Duration KEY_HOLDER_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration OPEN_TIMEOUT = Duration.ofSeconds(30);

  private final WorkflowClient client;
  private final WriteTracker tracker;
  private final UUID id;
  private final String key;
  private final String sql;

  WriteHandle(WorkflowClient client, WriteTracker tracker, UUID id, String key, String sql) {
    this.client = client;
    this.tracker = tracker;
    this.id = id;
    this.key = key;
    this.sql = sql;
  }

  /** The id given to this request. A replayed statement has the id of the earlier one. */
  public UUID id() {
    return id;
  }

  /** The caller's key, or the random one that took its place. */
  public String key() {
    return key;
  }

  /**
   * Waits until the write has succeeded, failed or been cancelled.
   *
   * @throws JunctionException if it was refused, or with {@code UNAVAILABLE} if Temporal stays
   *     unreachable for two minutes, after which it is safe to wait again
   */
  public Statement await() {
    return await(ChronoUnit.FOREVER.getDuration()).orElseThrow();
  }

  /** Like {@link #await()}, but empty if the write has not ended in this time. */
  public Optional<Statement> await(Duration timeout) {
    long began = System.nanoTime();
    long lastContact = began;
    do {
      try {
        Optional<Statement> ended =
            tracker.poll(pollTimeout(timeout.minus(since(began)))).filter(Statement::ended);
        if (ended.isPresent()) {
          return ended.map(statement -> statement.withSql(sql));
        }
        lastContact = System.nanoTime();
      } catch (JunctionException e) {
        if (e.refusal()) {
          throw e;
        }
        if (e.code() != ErrorCode.UNAVAILABLE
            || since(lastContact).compareTo(MAX_OUTAGE) > 0
            || !pause()) {
          String advice =
              " The write's outcome is not known. Wait again, or send it again with the key ";
          throw new JunctionException(e.code(), e.detail() + advice + key + ".", e);
        }
      }
    } while (since(began).compareTo(timeout) < 0);
    return Optional.empty();
  }

  /**
   * Asks to cancel the operation that holds the key, which an earlier request may have started. The
   * write may commit all the same: {@link #await()} tells.
   */
  public void cancel() {
    signal(keyHolder(), CANCEL_SIGNAL);
  }

  /** Waits until the ledger has an entry that holds the key, and throws a refusal. */
  Statement awaitEntry() {
    String advice = " The transaction may yet open. Begin it again with the key " + key + ".";
    try {
      return entry(OPEN_TIMEOUT)
          .orElseThrow(
              () ->
                  new JunctionException(
                      ErrorCode.UNAVAILABLE, "No worker answered. Check that one is running."));
    } catch (JunctionException e) {
      throw e.refusal() ? e : new JunctionException(e.code(), e.detail() + advice, e);
    }
  }

  void signal(UUID operation, String name) {
    WorkflowStub workflow = client.newUntypedWorkflowStub(WorkflowIds.of(operation));
    try {
      TemporalCalls.withDeadline(
          () -> {
            workflow.signal(name);
            return workflow;
          });
    } catch (WorkflowNotFoundException e) {
      // It has ended, or an operator removed it and ratify settles its entry.
    }
  }

  /** Cancelling our workflow before it has looked at the key would leave the holder running. */
  private UUID keyHolder() {
    try {
      return entry(KEY_HOLDER_TIMEOUT).map(Statement::id).orElse(id);
    } catch (JunctionException e) {
      // Our own workflow can be asked to stop in any case, and await reports a refusal.
      return id;
    }
  }

  private Optional<Statement> entry(Duration timeout) {
    long began = System.nanoTime();
    Optional<Statement> entry = Optional.empty();
    while (entry.isEmpty() && since(began).compareTo(timeout) < 0) {
      entry = tracker.keyHolder(pollTimeout(timeout.minus(since(began))));
    }
    return entry;
  }

  private static Duration pollTimeout(Duration left) {
    return Collections.max(List.of(MIN_POLL, Collections.min(List.of(left, MAX_POLL))));
  }

  private static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }

  /** False if the thread was interrupted. */
  private static boolean pause() {
    try {
      Thread.sleep(MIN_POLL.toMillis());
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
