package io.junction.worker.settings;

import io.junction.contract.Coded;
import java.util.EnumSet;
import java.util.Set;

/** What a worker can do. One process plays any of these roles. */
public enum WorkerRole implements Coded {
  /** The HTTP API, which also runs queries. */
  API,
  /** The Iceberg REST catalog. */
  FACE,
  /** The Temporal worker, which runs writes and upkeep. */
  WORKFLOWS;

  /** The roles that run statements, and so need Temporal, Spark and its parser. */
  public static Set<WorkerRole> onSpark() {
    return EnumSet.of(API, WORKFLOWS);
  }
}
