package io.junction.ledger.recovery;

import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** The files of removed snapshots' seals that the ledger knows. It has all their entries. */
public final class SealFiles {
  private final Database db;

  @Inject
  SealFiles(Database db) {
    this.db = db;
  }

  public void add(UUID workspaceId, String location) {
    db.update(
        "INSERT INTO seal_files (location, workspace_id) VALUES (?, ?) ON CONFLICT DO NOTHING",
        location,
        workspaceId);
  }

  public Set<String> of(UUID workspaceId) {
    return Set.copyOf(
        db.list(
            String.class, "SELECT location FROM seal_files WHERE workspace_id = ?", workspaceId));
  }

  public List<String> olderThan(Duration age) {
    return db.list(
        String.class,
        "SELECT location FROM seal_files WHERE created_at < now() - make_interval(secs => ?)",
        age.toSeconds());
  }

  public void remove(String location) {
    db.update("DELETE FROM seal_files WHERE location = ?", location);
  }
}
