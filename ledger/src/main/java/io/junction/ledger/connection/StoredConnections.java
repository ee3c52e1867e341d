package io.junction.ledger.connection;

import io.junction.contract.Json;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The rows of the SQL port's connections. */
public final class StoredConnections {
  /** A connection that has had no heartbeat for this long has lost its worker. */
  private static final Duration HEARTBEAT_TIMEOUT = Duration.ofSeconds(30);

  private static final String SILENT =
      "heartbeat_at < now() - make_interval(secs => %s)".formatted(HEARTBEAT_TIMEOUT.toSeconds());

  /** A connection whose worker is silent. */
  public record Lost(UUID id, @Nullable UUID transactionId) {}

  private final Database db;

  @Inject
  public StoredConnections(Database db) {
    this.db = db;
  }

  /** Stores a connection, whether or not it has a row. */
  public void put(UUID id, Subject subject, ConnectionState state) {
    db.update(
        """
        INSERT INTO connections (id, workspace_id, principal, namespace, settings, views, transaction_id)
        VALUES (?, ?, ?, ?, CAST(? AS json), ?, ?)
        ON CONFLICT (id) DO UPDATE SET namespace = excluded.namespace, settings = excluded.settings,
          views = excluded.views, transaction_id = excluded.transaction_id, heartbeat_at = now()
        """,
        id,
        subject.workspace().id(),
        subject.principal(),
        state.namespace(),
        Json.write(state.context().settings()),
        Json.write(state.context().views()),
        state.transaction());
  }

  /** False, and nothing is stored, if its views were erased or it was taken for lost. */
  public boolean update(UUID id, ConnectionState state) {
    return db.tryUpdate(
        """
        UPDATE connections SET namespace = ?, settings = CAST(? AS json), views = ?, transaction_id = ?, heartbeat_at = now()
        WHERE id = ? AND views IS NOT NULL
        """,
        state.namespace(),
        Json.write(state.context().settings()),
        Json.write(state.context().views()),
        state.transaction(),
        id);
  }

  /** Says that their worker is alive. Returns those that {@link #update} would take. */
  public Set<UUID> heartbeat(Collection<UUID> ids) {
    return Set.copyOf(
        db.list(
            UUID.class,
            "UPDATE connections SET heartbeat_at = now() WHERE id = ANY (?) AND views IS NOT NULL RETURNING id",
            (Object) ids.toArray(UUID[]::new)));
  }

  public void delete(UUID id) {
    db.update("DELETE FROM connections WHERE id = ?", id);
  }

  public List<Lost> lost() {
    return db.list(Lost.class, "SELECT id, transaction_id FROM connections WHERE " + SILENT);
  }

  /** Leaves a connection whose worker has come back. */
  public void deleteIfLost(UUID id) {
    db.update("DELETE FROM connections WHERE id = ? AND " + SILENT, id);
  }

  /** No search can tell which views hold a row's values, so those of the whole workspace go. */
  public void eraseViews(UUID workspaceId) {
    db.update(
        "UPDATE connections SET views = NULL WHERE workspace_id = ? AND views != '[]'",
        workspaceId);
  }

  /** Whether a live worker may still have the text of an erased view in its memory. */
  public boolean remembersErasedViews(UUID workspaceId) {
    return db.one(
        Boolean.class,
        "SELECT EXISTS (SELECT FROM connections WHERE workspace_id = ? AND views IS NULL AND NOT %s)"
            .formatted(SILENT),
        workspaceId);
  }
}
