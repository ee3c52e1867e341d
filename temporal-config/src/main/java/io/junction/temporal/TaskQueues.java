package io.junction.temporal;

import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The task queues that workers poll, and the workflow ids used on them. */
public final class TaskQueues {
  /** Writes and their steps. */
  public static final String WRITES = "junction-writes";

  /** Ratify, reconcile and census, apart so that a backlog of writes cannot hold them up. */
  public static final String UPKEEP = "junction-upkeep";

  private static final String WRITE = "write-";

  private TaskQueues() {}

  public static String writeWorkflowId(UUID operationId) {
    return WRITE + operationId;
  }

  /** The operation id in the id of a write's workflow. */
  public static Optional<String> operationOf(@Nullable String workflowId) {
    return Optional.ofNullable(workflowId)
        .filter(id -> id.startsWith(WRITE))
        .map(id -> id.substring(WRITE.length()));
  }
}
