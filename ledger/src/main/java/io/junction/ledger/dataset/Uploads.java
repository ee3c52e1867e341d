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
import org.jspecify.annotations.Nullable;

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

  /** A data file whose upload is gone, and whose rows have not landed. */
  public record AbandonedFile(
      UUID operationId, UUID datasetId, String location, Instant createdAt) {}

  private static final String ABANDONED =
      "SELECT * FROM upload_files f WHERE NOT EXISTS (SELECT FROM uploads u WHERE u.operation_id = f.operation_id)";

  /** The entry may open while a removal runs, so an attempt marks the upload too. */
  private static final String UNCLAIMED =
      "NOT claimed AND NOT EXISTS (SELECT FROM operations o WHERE o.id = u.operation_id AND o.outcome = 'open')";

  private final Database db;

  @Inject
  public Uploads(Database db) {
    this.db = db;
  }

  /** The table is null if the load creates it. */
  public void begin(UUID id, @Nullable UUID tableId) {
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

  /** Notes a data file that is about to be created. False if the upload has been removed. */
  public boolean addFile(UUID id, String location) {
    return db.tryUpdate(
        "INSERT INTO upload_files SELECT operation_id, dataset_id, ? FROM uploads WHERE operation_id = ? FOR KEY SHARE",
        location,
        id);
  }

  /** Ends an upload whose rows are in data files. False if it has been removed. */
  public boolean finishFiles(UUID id, String written) {
    return db.tryUpdate("UPDATE uploads SET written = ? WHERE operation_id = ?", written, id);
  }

  /**
   * Keeps an upload's data files until its entry ends, and returns what {@link #finishFiles} was
   * given. Empty for any other upload.
   */
  public Optional<String> claimFiles(UUID id) {
    return db.find(
        String.class,
        "UPDATE uploads SET claimed = true WHERE operation_id = ? AND written IS NOT NULL RETURNING written",
        id);
  }

  public List<String> files(UUID id) {
    return db.list(String.class, "SELECT location FROM upload_files WHERE operation_id = ?", id);
  }

  public List<AbandonedFile> abandonedFiles() {
    return db.list(AbandonedFile.class, ABANDONED);
  }

  public List<AbandonedFile> abandonedFiles(UUID id) {
    return db.list(AbandonedFile.class, ABANDONED + " AND operation_id = ?", id);
  }

  public void forgetFiles(UUID id) {
    db.update("DELETE FROM upload_files WHERE operation_id = ?", id);
  }

  /** Removes an upload whose entry will never open. */
  public void remove(UUID id) {
    db.update("DELETE FROM uploads WHERE operation_id = ? AND NOT claimed", id);
  }

  /** Removes a table's uploads from before a time that no open entry has. */
  public void removeUnclaimed(Dataset table, Instant before) {
    db.update(
        "DELETE FROM uploads u WHERE dataset_id = ? AND created_at < ? AND " + UNCLAIMED,
        table.id(),
        before);
  }

  /** Removes the uploads whose entry never opened, as when their worker died. */
  public void sweep() {
    db.update(
        "DELETE FROM uploads u WHERE created_at < now() - make_interval(secs => ?) AND "
            + UNCLAIMED,
        MAX_WAIT_FOR_ENTRY.toSeconds());
  }
}
