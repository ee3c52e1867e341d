package io.junction.ledger.dataset;

import io.junction.contract.Json;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The rows of loads and the conditions of erasures, kept until their operation's entry closes. */
public final class Uploads {
  /** How long an upload may wait for its entry to open. */
  private static final Duration MAX_WAIT_FOR_ENTRY = Duration.ofHours(1);

  /**
   * What an upload holds.
   *
   * @param columns those that the file has, in the order of a row's cells
   * @param key the columns that an upsert matches by
   */
  public record Manifest(List<Column> columns, List<String> key, int chunks) {}

  /** A column of the table, and the SQL that makes its value from a staged row. */
  public record Column(String name, String expression) {}

  private final Database db;

  @Inject
  public Uploads(Database db) {
    this.db = db;
  }

  public void begin(UUID id, UUID tableId) {
    db.update("INSERT INTO uploads (operation_id, dataset_id) VALUES (?, ?)", id, tableId);
  }

  /** Does nothing if an erasure has removed the upload, whose write then finds it gone. */
  public void addChunk(UUID id, int number, byte[] rows) {
    db.update(
        "INSERT INTO upload_chunks SELECT operation_id, ?, ? FROM uploads WHERE operation_id = ? FOR KEY SHARE",
        number,
        rows,
        id);
  }

  public void finish(UUID id, Manifest manifest) {
    db.update("UPDATE uploads SET manifest = ? WHERE operation_id = ?", Json.write(manifest), id);
  }

  /** Empty unless the upload is whole. */
  public Optional<Manifest> find(UUID id) {
    return db.find(
            String.class,
            "SELECT manifest FROM uploads WHERE operation_id = ? AND manifest IS NOT NULL",
            id)
        .map(json -> Json.read(json, Manifest.class));
  }

  public Optional<byte[]> chunk(UUID id, int number) {
    return db.find(
        byte[].class,
        "SELECT rows FROM upload_chunks WHERE operation_id = ? AND number = ?",
        id,
        number);
  }

  public void remove(UUID id) {
    db.update("DELETE FROM uploads WHERE operation_id = ?", id);
  }

  /** Removes a table's uploads from before a time that no open entry has. */
  public void removeUnclaimed(Dataset table, Instant before) {
    db.update(
        """
        DELETE FROM uploads u WHERE dataset_id = ? AND created_at < ?
        AND NOT EXISTS (SELECT FROM operations o WHERE o.id = u.operation_id AND o.outcome = 'open')
        """,
        table.id(),
        before);
  }

  /** Removes the uploads whose entry never opened, as when their worker died. */
  public void sweep() {
    db.update(
        """
        DELETE FROM uploads u WHERE created_at < now() - make_interval(secs => ?)
          AND NOT EXISTS (SELECT FROM operations o WHERE o.id = u.operation_id AND o.outcome = 'open')
        """,
        MAX_WAIT_FOR_ENTRY.toSeconds());
  }
}
