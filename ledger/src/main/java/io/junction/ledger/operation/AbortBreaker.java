package io.junction.ledger.operation;

import io.junction.ledger.db.Database;
import jakarta.inject.Inject;

/** Ratify's breaker. It is in the database so that it stays tripped across workers and restarts. */
public final class AbortBreaker {
  private final Database db;

  @Inject
  public AbortBreaker(Database db) {
    this.db = db;
  }

  public boolean tripped() {
    return db.one(Boolean.class, "SELECT tripped_at IS NOT NULL FROM ratify_breaker");
  }

  public void trip() {
    db.update("UPDATE ratify_breaker SET tripped_at = now() WHERE tripped_at IS NULL");
  }

  public void reset() {
    db.update("UPDATE ratify_breaker SET tripped_at = NULL");
  }
}
