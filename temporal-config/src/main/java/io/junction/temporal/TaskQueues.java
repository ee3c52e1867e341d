package io.junction.temporal;

/** The task queues that workers poll. */
public final class TaskQueues {
  /** Writes and their steps. */
  public static final String WRITES = "junction-writes";

  /** Ratify and the other upkeep, apart so that a backlog of writes cannot hold it up. */
  public static final String UPKEEP = "junction-upkeep";

  private TaskQueues() {}
}
