package io.junction.ledger.operation;

import com.google.inject.ImplementedBy;
import io.junction.ledger.index.Dataset;
import java.time.Duration;

/**
 * The order in which writers that hold no turn commit to a table, over all workers. A writer gets a
 * place when it has lost a commit. While any has one, groups of appends queue too and wait for
 * theirs, since they follow each other too fast for a slower writer to get in between. Spark and
 * other engines never wait. No proof rests on it.
 */
@ImplementedBy(PostgresCommitQueue.class)
public interface CommitQueue {
  /** How long a place lasts after its writer has last asked for it. */
  Duration LIFETIME = Duration.ofSeconds(2);

  /** Whether no writer has a place. */
  boolean isEmpty(Dataset table);

  /** Takes a place, or keeps the writer's. True if nobody is ahead of it. */
  boolean join(Dataset table, String writer);

  void leave(Dataset table, String writer);
}
