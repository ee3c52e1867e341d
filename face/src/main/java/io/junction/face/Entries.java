package io.junction.face;

import io.junction.ledger.Store;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Gives a change its ledger entry: the caller's own, or a new one for another engine. */
final class Entries {
  private Entries() {}

  /**
   * The entry, live and without an intent until the surrounding transaction ends.
   *
   * @param lifetime how long a new entry lasts before ratify takes it over
   */
  static Operation hold(
      Store store,
      Caller caller,
      String verb,
      Action action,
      String fullName,
      @Nullable UUID datasetId,
      Duration lifetime) {
    Caller.Attempting attempt = caller.attempt();
    Operation op =
        attempt != null
            ? store.ledger().lock(attempt.op().id())
            : store.outside().open(caller.writer(), verb, action, fullName, datasetId, lifetime);
    if (!op.mayCommit(caller.attemptNumber())) {
      throw Caller.fenced();
    }
    return op;
  }
}
