package io.junction.worker.settings;

import io.junction.contract.Coded;

/** What a worker can do. One process has any of these roles. */
public enum WorkerRole implements Coded {
  /** The HTTP API, which also runs queries. */
  API,
  /** The Iceberg REST catalog. */
  FACE,
  /** The Temporal worker, which runs writes and upkeep. */
  WORKFLOWS,
  /** The SQL port, which also runs queries. */
  SQL
}
