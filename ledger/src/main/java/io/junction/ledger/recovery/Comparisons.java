package io.junction.ledger.recovery;

import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * What the ledger knows when a workspace is compared with the lake, and which comparisons are due.
 * One is due in each epoch, which ends when PostgreSQL starts or the database is restored.
 */
public final class Comparisons {
  private static final String DUE =
      "SELECT id FROM workspaces WHERE compared_in IS DISTINCT FROM ledger_epoch()";

  private final Database db;
  private final Datasets datasets;

  @Inject
  Comparisons(Database db, Datasets datasets) {
    this.db = db;
    this.datasets = datasets;
  }

  public String epoch() {
    return db.one(String.class, "SELECT ledger_epoch()");
  }

  public List<UUID> due() {
    return db.list(UUID.class, DUE);
  }

  public boolean isDue(UUID workspaceId) {
    return db.find(UUID.class, DUE + " AND id = ?", workspaceId).isPresent();
  }

  /** An operation's workspace, if that is due. */
  public Optional<UUID> dueFor(UUID operationId) {
    return db.find(
        UUID.class,
        DUE + " AND id = (SELECT workspace_id FROM operations WHERE id = ?)",
        operationId);
  }

  /** A workspace's tables in any state, except those whose purge has begun. */
  public List<Dataset> tablesOf(UUID workspaceId) {
    return db
        .list(
            UUID.class,
            "SELECT id FROM datasets WHERE workspace_id = ? AND kind = 'table' AND NOT purging",
            workspaceId)
        .stream()
        .flatMap(id -> datasets.find(id).stream())
        .toList();
  }

  /** Those of these operations that the ledger has, with any outcome. */
  public Set<UUID> entered(Collection<UUID> ids) {
    return among(ids, "true");
  }

  public Set<UUID> committed(Collection<UUID> ids) {
    return among(ids, "outcome = 'committed'");
  }

  /** Whether the ledger saw this try to land, and has no intent from it. */
  public boolean gaveUp(UUID id, int round) {
    return !among(List.of(id), "intent = 'none' AND " + SealSources.ROUNDS + " >= " + round)
        .isEmpty();
  }

  /** See {@code Recovery.heldSince}. */
  public Optional<Instant> heldSince(Dataset table) {
    return db.find(
        Instant.class,
        "SELECT CASE WHEN uncompared THEN now() ELSE recovered_at END FROM datasets WHERE id = ? AND (uncompared OR recovered_at IS NOT NULL)",
        table.id());
  }

  /**
   * Keeps other comparisons of the workspace from ending until the transaction does.
   *
   * @return false if the epoch is over
   */
  public boolean lock(UUID workspaceId, String epoch) {
    db.update("SELECT pg_advisory_xact_lock(17, hashtext(?::text))", workspaceId);
    return epoch().equals(epoch);
  }

  /** Notes a finished comparison, with the tables that were ahead and those that it left out. */
  public void finish(UUID workspaceId, String epoch, Set<UUID> ahead, Set<UUID> leftOut) {
    // A ledger that was behind may also lack an undrop, so the time until a purge starts again.
    db.update(
        "UPDATE datasets SET recovered_at = now() WHERE workspace_id = ? AND (id = ANY (?) OR (state = 'dropped' AND ?))",
        workspaceId,
        ahead.toArray(UUID[]::new),
        !ahead.isEmpty());
    db.update(
        "INSERT INTO maintenance_marks SELECT id FROM datasets WHERE id = ANY (?)",
        (Object) ahead.toArray(UUID[]::new));
    db.update(
        "UPDATE datasets SET uncompared = NOT uncompared WHERE workspace_id = ? AND uncompared <> (id = ANY (?))",
        workspaceId,
        leftOut.toArray(UUID[]::new));
    db.update("UPDATE workspaces SET compared_in = ? WHERE id = ?", epoch, workspaceId);
  }

  private Set<UUID> among(Collection<UUID> ids, String condition) {
    return Set.copyOf(
        db.list(
            UUID.class,
            "SELECT id FROM operations WHERE id = ANY (?) AND " + condition,
            (Object) ids.toArray(UUID[]::new)));
  }
}
