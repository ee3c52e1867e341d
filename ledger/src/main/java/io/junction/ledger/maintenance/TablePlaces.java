package io.junction.ledger.maintenance;

import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.Collection;
import java.util.List;

/** Where each upstream table has files, so that one reading serves the cleaning of all tables. */
public final class TablePlaces {
  /**
   * One upstream table.
   *
   * @param readAt when the reading began
   * @param sequenceNumber the table's last, up to which its snapshots are read
   * @param homes its location and write paths
   * @param borrowed the directories of the files that it names elsewhere
   */
  public record Places(
      String name,
      Instant readAt,
      String tableUuid,
      long sequenceNumber,
      List<String> homes,
      List<String> borrowed) {}

  private final Database db;

  @Inject
  TablePlaces(Database db) {
    this.db = db;
  }

  public List<Places> all() {
    return db.list(
        Places.class,
        "SELECT name, read_at, table_uuid, sequence_number, homes, borrowed FROM table_places");
  }

  public void save(Places places) {
    db.update(
        """
        INSERT INTO table_places AS p VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (name) DO UPDATE
        SET (read_at, table_uuid, sequence_number, homes, borrowed)
          = (excluded.read_at, excluded.table_uuid, excluded.sequence_number, excluded.homes, excluded.borrowed)
        WHERE p.read_at < excluded.read_at
        """,
        places.name(),
        places.readAt(),
        places.tableUuid(),
        places.sequenceNumber(),
        places.homes().toArray(String[]::new),
        places.borrowed().toArray(String[]::new));
  }

  public void forget(Collection<String> names) {
    db.update(
        "DELETE FROM table_places WHERE name = ANY (?)", (Object) names.toArray(String[]::new));
  }
}
