package io.junction.protocol;

/** How many idempotency keys were freed, and query results and access events deleted. */
public record PruneReport(long keys, long results, long events) {}
