package io.junction.ledger.recovery;

import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The default catalog's rows, which go back in time with the ledger. */
public final class CatalogPointers {
  private static final String ROW =
      " WHERE catalog_name = 'junction' AND table_namespace = ? AND table_name = ?";

  private final Database db;

  @Inject
  CatalogPointers(Database db) {
    this.db = db;
  }

  /** A table's metadata file. */
  public Optional<String> find(String namespace, String name) {
    return db.find(
        String.class, "SELECT metadata_location FROM iceberg_tables" + ROW, namespace, name);
  }

  /** Points a table at a file, or adds it. False if it has moved or was added meanwhile. */
  public boolean move(String namespace, String name, @Nullable String from, String to) {
    return from == null
        ? db.tryUpdate(
            """
            INSERT INTO iceberg_tables (catalog_name, table_namespace, table_name, metadata_location, iceberg_type)
            VALUES ('junction', ?, ?, ?, 'TABLE') ON CONFLICT DO NOTHING
            """,
            namespace,
            name,
            to)
        : db.tryUpdate(
            "UPDATE iceberg_tables SET previous_metadata_location = metadata_location, metadata_location = ?"
                + ROW
                + " AND metadata_location = ?",
            to,
            namespace,
            name,
            from);
  }
}
