package io.junction.temporal;

import java.util.UUID;

/** The task queues that workers poll, and the workflow ids used on them. */
public final class TaskQueues {
  /** Writes and their steps. */
  public static final String WRITES = "junction-writes";

  /** Ratify, reconcile and census, apart so that a backlog of writes cannot hold them up. */
  public static final String UPKEEP = "junction-upkeep";

  private TaskQueues() {}

  public static String writeWorkflowId(UUID operationId) {
    return "write-" + operationId;
  }
}
