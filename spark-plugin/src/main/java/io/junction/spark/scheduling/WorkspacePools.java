package io.junction.spark.scheduling;

import java.util.Map;
import java.util.UUID;

/** Names a workspace's pool in Spark's fair scheduler. It needs none of Spark's classes. */
public final class WorkspacePools {
  private static final String PREFIX = "junction-";

  private WorkspacePools() {}

  /** The session settings that put a statement's jobs into its workspace's pool. */
  public static Map<String, String> settings(UUID workspace) {
    return Map.of("spark.scheduler.pool", PREFIX + workspace);
  }

  static boolean isOurs(String pool) {
    return pool.startsWith(PREFIX);
  }
}
