package io.junction.chaos;

import io.junction.client.JunctionClient;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;

/** One client's calls for one piece of work. When it is unsure, it asks the next worker. */
final class Calls {
  static final Duration WAIT = Duration.ofSeconds(5);
  private static final Duration PAUSE = Duration.ofMillis(300);

  private final List<JunctionClient> workers;
  private final Instant deadline;
  private final Consumer<String> resends;
  private int turn;

  /** It tells {@code resends} why it sends something again. */
  Calls(List<JunctionClient> workers, int firstWorker, Instant deadline, Consumer<String> resends) {
    this.workers = workers;
    this.deadline = deadline;
    this.resends = resends;
    turn = firstWorker;
  }

  /**
   * The first answer to a call that is safe to repeat.
   *
   * @throws JunctionException if it is refused for good
   */
  Statement answer(Function<JunctionClient, Statement> call)
      throws InterruptedException, TimeoutException {
    while (Instant.now().isBefore(deadline)) {
      try {
        return call.apply(workers.get(turn % workers.size()));
      } catch (JunctionException e) {
        if (e.refusal() && !e.code().retryable()) {
          throw e;
        }
        again(e.code().code() + ": " + e.detail());
      }
    }
    throw new TimeoutException();
  }

  /** The same, once the statement has ended. If the wait for that fails, the call is repeated. */
  Statement end(Function<JunctionClient, Statement> call)
      throws InterruptedException, TimeoutException {
    Statement last = answer(worker -> awaited(worker, call.apply(worker)));
    if (!last.ended()) {
      throw new TimeoutException();
    }
    return last;
  }

  /** Notes a resend, and moves on to the next worker. */
  void again(String why) throws InterruptedException {
    resends.accept(why);
    turn++;
    Thread.sleep(PAUSE.toMillis());
  }

  private Statement awaited(JunctionClient worker, Statement accepted) {
    Statement statement = accepted;
    try {
      while (!statement.ended() && Instant.now().isBefore(deadline)) {
        statement = worker.get(statement.id(), WAIT);
      }
      return statement;
    } catch (JunctionException e) {
      // It was accepted, so no refusal says that it changed nothing.
      throw new JunctionException(ErrorCode.UNAVAILABLE, e.detail(), e);
    }
  }
}
