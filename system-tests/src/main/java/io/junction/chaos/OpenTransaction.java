package io.junction.chaos;

import static java.util.Objects.requireNonNull;

import io.junction.client.JunctionClient;
import io.junction.contract.JunctionException;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** An open transaction as a careful client drives it. Each of its statements has its own key. */
final class OpenTransaction {
  private final Calls calls;
  private final UUID id;
  private final List<Statement> succeeded = new ArrayList<>();
  private String failure = "";

  /** If the key is that of an earlier transaction that has not failed, this is that one. */
  OpenTransaction(Calls calls, String key, Duration timeout)
      throws InterruptedException, TimeoutException {
    this.calls = calls;
    StatementRequest begin = StatementRequest.begin(null).withTimeout(timeout);
    id = calls.answer(worker -> worker.submit(begin, key, Duration.ZERO)).id();
  }

  /** Runs statements in turn. False if one fails for good, or the transaction has ended. */
  boolean run(List<String> statements) throws InterruptedException, TimeoutException {
    for (String sql : statements) {
      if (!run(StatementRequest.of(sql).inTransaction(id.toString()))) {
        return false;
      }
    }
    return true;
  }

  private boolean run(StatementRequest request) throws InterruptedException, TimeoutException {
    for (int cancels = 0; ; ) {
      String key = id + "-" + succeeded.size() + "-" + cancels;
      Statement ended;
      try {
        ended = calls.end(worker -> worker.submit(request, key, Calls.WAIT));
      } catch (JunctionException refused) {
        failure = refused.code().code() + ": " + refused.detail();
        return false;
      }
      if (ended.state() == State.SUCCEEDED) {
        succeeded.add(ended);
        return true;
      }
      StatementError error = requireNonNull(ended.error());
      failure = error.code().code() + ": " + error.message();
      // A cancelled statement keeps its key, so the next try takes another.
      if (ended.state() == State.CANCELLED) {
        cancels++;
      } else if (!error.retryable()) {
        return false;
      }
      calls.again(failure);
    }
  }

  List<Statement> succeeded() {
    return List.copyOf(succeeded);
  }

  /** Why the last statement that failed did so. */
  String failure() {
    return failure;
  }

  boolean ended() throws InterruptedException, TimeoutException {
    return calls.answer(worker -> worker.get(id, Duration.ZERO)).ended();
  }

  Statement commit() throws InterruptedException, TimeoutException {
    return end(worker -> worker.transactions().commit(id.toString(), Calls.WAIT));
  }

  Statement rollback() throws InterruptedException, TimeoutException {
    return end(worker -> worker.transactions().rollback(id.toString(), Calls.WAIT));
  }

  Statement awaitEnd() throws InterruptedException, TimeoutException {
    return end(worker -> worker.get(id, Calls.WAIT));
  }

  /** The client would keep to a worker that is down. */
  private Statement end(Function<JunctionClient, Statement> call)
      throws InterruptedException, TimeoutException {
    return calls.end(worker -> call.apply(worker.withPatience(Duration.ZERO)));
  }
}
