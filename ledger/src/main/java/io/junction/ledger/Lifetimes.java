package io.junction.ledger;

import java.time.Duration;

/** How long idempotency keys, access events and dropped tables are kept. */
public record Lifetimes(Duration keys, Duration accessEvents, Duration droppedTables) {}
