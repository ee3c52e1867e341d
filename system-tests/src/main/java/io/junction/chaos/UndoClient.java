package io.junction.chaos;

import io.junction.client.JunctionClient;
import io.junction.contract.JunctionException;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeoutException;

/** Sends a write as the undo of a DELETE of its row. */
final class UndoClient {
  private UndoClient() {}

  static Answer send(Write write, Calls calls, Optional<Upkeep> upkeep)
      throws InterruptedException, TimeoutException {
    Statement deletion = calls.answer(worker -> deletionOf(write, worker));
    if (upkeep.isEmpty()) {
      return undo(write, deletion, calls);
    }
    Instant due = deletion.createdAt().plus(upkeep.get().undoDelay(write));
    Thread.sleep(Math.max(0, Duration.between(Instant.now(), due).toMillis()));
    Answer answer = undo(write, deletion, calls);
    return upkeep.get().judgeUndo(answer, deletion.createdAt(), Instant.now());
  }

  private static Answer undo(Write write, Statement deletion, Calls calls)
      throws InterruptedException, TimeoutException {
    StatementRequest undo = StatementRequest.undo(deletion.id());
    try {
      return Answer.of(write, calls.end(worker -> worker.submit(undo, write.key(), Calls.WAIT)));
    } catch (JunctionException refused) {
      return Answer.refusal(write, refused);
    }
  }

  /** Inserts the write's row and deletes it. Each time it is asked, it gives the same DELETE. */
  private static Statement deletionOf(Write write, JunctionClient worker) {
    committed(worker, write.sql(), write.key() + "-insert");
    return committed(
        worker,
        "DELETE FROM %s WHERE slot = %s"
            .formatted(write.tables().get(0), write.effects().get(0).slot()),
        write.key() + "-delete");
  }

  /** A cancelled write keeps its key, so the next try takes another. */
  private static Statement committed(JunctionClient worker, String sql, String key) {
    Statement ended = worker.run(StatementRequest.of(sql), key);
    StatementError error = ended.error();
    if (error == null) {
      return ended;
    } else if (ended.state() == State.CANCELLED) {
      return committed(worker, sql, key + "+");
    }
    throw new JunctionException(error.code(), error.message());
  }
}
