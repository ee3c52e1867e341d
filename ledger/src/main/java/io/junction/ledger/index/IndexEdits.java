package io.junction.ledger.index;

import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.jdbi.v3.core.JdbiException;

/** Applies a transaction's edits to the shared index, inside a transaction of PostgreSQL. */
public final class IndexEdits {
  private final Database db;
  private final Schemas schemas;
  private final Datasets datasets;

  @Inject
  IndexEdits(Database db, Schemas schemas, Datasets datasets) {
    this.db = db;
    this.schemas = schemas;
    this.datasets = datasets;
  }

  /** Fails with {@code conflict} if the index has changed under one of them. */
  public void apply(List<IndexEdit> edits) {
    for (IndexEdit edit : edits) {
      if (edit instanceof IndexEdit.CreateSchema create) {
        named(create.schema().fullName(), () -> createSchema(create.schema()));
      } else if (edit instanceof IndexEdit.DropSchema drop) {
        named(drop.schema().fullName(), () -> schemas.drop(drop.schema()) == Schemas.Drop.DONE);
      } else if (edit instanceof IndexEdit.CreateView create) {
        named(create.view().fullName(), () -> createView(create));
      } else if (edit instanceof IndexEdit.Change change) {
        named(change.after().fullName(), () -> change(change));
      }
    }
  }

  /** Stores a new schema as dropped, so that pending tables can belong to it. */
  public void prepare(UUID transactionId, IndexEdit.CreateSchema create) {
    SchemaEntry schema = create.schema();
    db.update(
        "INSERT INTO schemas (id, catalog_id, name, name_key, properties, dropped_at, staged_by) VALUES (?, ?, ?, ?, ?, now(), ?) ON CONFLICT DO NOTHING",
        schema.id(),
        schema.catalogId(),
        schema.name(),
        Names.key(schema.name()),
        Json.write(create.properties()),
        transactionId);
  }

  /** Removes the schemas that a closed transaction prepared and did not create. */
  public void discardPrepared(UUID transactionId) {
    db.update(
        "DELETE FROM schemas s WHERE staged_by = ? AND NOT EXISTS (SELECT FROM datasets WHERE schema_id = s.id)",
        transactionId);
  }

  private boolean createSchema(SchemaEntry schema) {
    schemas.lockNames(schema.workspaceId());
    schemas.checkName(schema.workspaceId(), schema.name());
    return db.tryUpdate(
        "UPDATE schemas SET dropped_at = NULL, staged_by = NULL WHERE id = ? AND dropped_at IS NOT NULL",
        schema.id());
  }

  private boolean createView(IndexEdit.CreateView create) {
    Dataset view = create.view();
    return datasets.createView(
        view.schemaEntry(), view.id(), view.name(), create.metadata(), create.principal());
  }

  private boolean change(IndexEdit.Change change) {
    Dataset before = change.before();
    Dataset after = change.after();
    return schemas.updateInside(
        after.schemaEntry(),
        """
        UPDATE datasets SET schema_id = ?, name = ?, name_key = ?, state = ?, revision = ?,
          view_metadata = coalesce(?, view_metadata), dropped_at = CASE WHEN ? THEN clock_timestamp() END
        WHERE id = ? AND schema_id = ? AND name = ? AND state = ? AND revision = ? AND NOT purging
        """,
        after.schemaId(),
        after.name(),
        Names.key(after.name()),
        after.state(),
        after.revision(),
        change.viewAfter(),
        change.drops(),
        before.id(),
        before.schemaId(),
        before.name(),
        before.state(),
        before.revision());
  }

  private static void named(String name, BooleanSupplier edit) {
    try {
      if (!edit.getAsBoolean()) {
        throw conflict(name + " was changed by someone else meanwhile.");
      }
    } catch (JdbiException e) {
      throw Database.isDuplicate(e) ? conflict("Someone else has taken the name " + name + ".") : e;
    }
  }

  private static JunctionException conflict(String why) {
    return new JunctionException(ErrorCode.CONFLICT, why + " Nothing landed.");
  }
}
