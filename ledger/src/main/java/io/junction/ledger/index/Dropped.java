package io.junction.ledger.index;

import static java.util.Objects.requireNonNullElse;

import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Datasets between their drop and their purge. Their rows and grants are kept meanwhile. */
public final class Dropped {
  private final Database db;
  private final Datasets datasets;
  private final Schemas schemas;

  @Inject
  public Dropped(Database db, Datasets datasets, Schemas schemas) {
    this.db = db;
    this.datasets = datasets;
    this.schemas = schemas;
  }

  /**
   * The table that was last dropped under this name, even if its schema has gone since.
   *
   * @param droppedBy if given, only the table of that DROP TABLE counts
   */
  public Optional<Dataset> latest(
      CatalogEntry catalog, String schema, String name, @Nullable UUID droppedBy) {
    return datasets.first(
        """
        c.id = ? AND s.name_key = ? AND d.name_key = ? AND d.state = 'dropped'
          AND d.kind = 'table' AND NOT d.purging
          AND (? OR d.id IN (SELECT o.dataset_id FROM operations o
            WHERE o.id = ? AND o.action = 'drop_table' AND o.outcome = 'committed'))
        ORDER BY d.dropped_at DESC LIMIT 1
        """,
        catalog.id(),
        Names.key(schema),
        Names.key(name),
        droppedBy == null,
        requireNonNullElse(droppedBy, new UUID(0, 0)));
  }

  /** Fails with a duplicate if the name is taken. False if its purge has begun. */
  public boolean restore(Dataset dataset, SchemaEntry schema) {
    return schemas.updateInside(
        schema,
        "UPDATE datasets SET state = 'live', dropped_at = NULL, schema_id = ? WHERE id = ? AND state = 'dropped' AND NOT purging",
        schema.id(),
        dataset.id());
  }

  /** The same for a table whose schema was dropped too. False also if that name is in use again. */
  public boolean restoreWithSchema(Dataset dataset, SchemaEntry schema) {
    return schemas.restore(schema) && restore(dataset, schema);
  }

  /** Marks the datasets whose retention has passed. Returns all that are marked for purge. */
  public List<UUID> markForPurge(Duration retention) {
    db.update(
        "UPDATE datasets SET purging = true WHERE state = 'dropped' AND NOT purging AND greatest(dropped_at, recovered_at) < now() - make_interval(secs => ?)",
        retention.toSeconds());
    return db.list(
        UUID.class,
        "SELECT id FROM datasets WHERE state = 'dropped' AND purging ORDER BY dropped_at");
  }
}
