package io.junction.ledger.recovery;

import static java.util.Objects.requireNonNull;

import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.Workspace;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Gives the index a table that was created or undropped after its backup. */
final class RecoveredTables {
  private final Database db;
  private final Datasets datasets;
  private final Schemas schemas;

  @Inject
  RecoveredTables(Database db, Datasets datasets, Schemas schemas) {
    this.db = db;
    this.datasets = datasets;
    this.schemas = schemas;
  }

  /**
   * Runs in a transaction. Returns a warning if the table could not have its name, as when the one
   * that had it was dropped after the backup.
   */
  Optional<String> enter(Workspace workspace, SealedWrite write, SealedWrite.Part part) {
    Seal.Creation creation = requireNonNull(part.seal().creates());
    UUID id = part.intent().datasetId();
    String hex = id.toString().replace("-", "");
    releaseNames(workspace);
    db.update("DELETE FROM datasets WHERE id = ? AND state IN ('pending', 'creating')", id);
    SchemaEntry schema = schemaFor(workspace, creation.catalog(), creation.schema());
    String name = freeName(schema, creation.name(), id);
    db.update(
        """
        INSERT INTO datasets (id, revision, workspace_id, schema_id, name, name_key, kind, state,
          upstream_namespace, upstream_name, location, created_by, operation_id, created_at)
        VALUES (?, ?, ?, ?, ?, ?, 'table', 'live', ARRAY[?], ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING
        """,
        id,
        id,
        workspace.id(),
        schema.id(),
        name,
        Names.key(name),
        workspace.upstreamNamespace(),
        "ds_" + hex,
        part.location(),
        write.principal(),
        write.id(),
        creation.at());
    return warning(id, String.join(".", creation.catalog(), creation.schema(), creation.name()));
  }

  /** The same for a table that the backup has as dropped. A write to it shows that it came back. */
  Optional<String> undrop(Workspace workspace, UUID id) {
    Dataset table =
        datasets.find(id).filter(found -> found.state() == Dataset.Stage.DROPPED).orElse(null);
    if (table == null) {
      return Optional.empty();
    }
    releaseNames(workspace);
    SchemaEntry schema = schemaFor(workspace, table.catalog(), table.schema());
    String name = freeName(schema, table.name(), id);
    db.update(
        "UPDATE datasets SET state = 'live', dropped_at = NULL, purging = false, schema_id = ?, name = ?, name_key = ? WHERE id = ?",
        schema.id(),
        name,
        Names.key(name),
        id);
    return warning(id, table.fullName());
  }

  /** A transaction that held the names at the backup had ended before this table got its own. */
  private void releaseNames(Workspace workspace) {
    db.update(
        "UPDATE operations SET holds_index = false WHERE workspace_id = ? AND outcome = 'open' AND holds_index",
        workspace.id());
  }

  private String freeName(SchemaEntry schema, String wanted, UUID id) {
    return isTaken(schema, wanted)
        ? Text.shorten(wanted, 100) + "_recovered_" + id.toString().substring(0, 8)
        : wanted;
  }

  private Optional<String> warning(UUID id, String wanted) {
    return datasets
        .find(id)
        .map(Dataset::fullName)
        .filter(given -> !Names.same(given, wanted))
        .map(given -> "The name " + wanted + " was taken, so its table is now " + given + ".");
  }

  private boolean isTaken(SchemaEntry schema, String name) {
    return db.one(
        Boolean.class,
        "SELECT EXISTS (SELECT FROM datasets WHERE schema_id = ? AND name_key = ? AND state IN ('creating', 'live'))",
        schema.id(),
        Names.key(name));
  }

  private SchemaEntry schemaFor(Workspace workspace, String catalog, String schema) {
    try {
      schemas.createCatalog(workspace.id(), catalog);
      schemas.create(catalog(workspace, catalog), schema, Map.of());
      return schemas.find(catalog(workspace, catalog), schema).orElseThrow();
    } catch (JunctionException e) {
      if (!e.refusal()) {
        throw e;
      }
      // A catalog has the schema's name, or the other way round.
      return schemas
          .find(catalog(workspace, workspace.defaultCatalog()), workspace.defaultSchema())
          .orElseThrow();
    }
  }

  private CatalogEntry catalog(Workspace workspace, String name) {
    return schemas.findCatalog(workspace.id(), name).orElseThrow();
  }
}
