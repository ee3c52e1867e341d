package io.junction.ledger.index;

import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The tables and views of the index. */
public final class Datasets {
  private static final String SELECT =
      """
      SELECT d.id, d.workspace_id, s.catalog_id, d.schema_id, c.name AS catalog, s.name AS schema,
        d.name, d.kind, d.state, d.revision, d.upstream_namespace, d.upstream_name, d.location,
        d.adopted, d.read_only, d.operation_id
      FROM datasets d JOIN schemas s ON s.id = d.schema_id JOIN catalogs c ON c.id = s.catalog_id
      """;

  private final Database db;
  private final Schemas schemas;

  @Inject
  public Datasets(Database db, Schemas schemas) {
    this.db = db;
    this.schemas = schemas;
  }

  /** The live dataset of this name. */
  public Optional<Dataset> find(CatalogEntry catalog, String schema, String name) {
    return first(
        "c.id = ? AND s.name_key = ? AND s.dropped_at IS NULL AND d.name_key = ? AND d.state = 'live'",
        catalog.id(),
        Names.key(schema),
        Names.key(name));
  }

  /** The dataset with this id, in any state. */
  public Optional<Dataset> find(UUID id) {
    return first("d.id = ?", id);
  }

  public Optional<Dataset> findUpstream(List<String> namespace, String name) {
    return first(
        "d.upstream_namespace = ? AND d.upstream_name = ?", namespace.toArray(String[]::new), name);
  }

  /** The live datasets of a schema, by name. */
  public List<Dataset> list(SchemaEntry schema) {
    return where("d.schema_id = ? AND d.state = 'live' ORDER BY d.name_key", schema.id());
  }

  /** The tables of all workspaces, in any state. */
  public List<Dataset> allTables() {
    return where("d.kind = 'table' ORDER BY d.id");
  }

  /** Whether another dataset, of any workspace and in any state, has one of these locations. */
  public boolean anotherAt(List<String> locations, Dataset than) {
    return first("d.location = ANY (?) AND d.id <> ?", locations.toArray(String[]::new), than.id())
        .isPresent();
  }

  /** The first of these datasets that has got its name, or a view its text, after a moment. */
  public Optional<Dataset> namedAfter(List<Dataset> these, long moment) {
    return first(
        "d.id = ANY (?) AND d.stamp > ?",
        these.stream().map(Dataset::id).toArray(UUID[]::new),
        moment);
  }

  /** Adds a view. False if the name is taken. */
  public boolean createView(
      SchemaEntry schema, UUID id, String name, String metadata, String principal) {
    return schemas.updateInside(
        schema,
        """
          INSERT INTO datasets (id, revision, workspace_id, schema_id, name, name_key, kind, state, view_metadata, created_by)
          VALUES (?, ?, ?, ?, ?, ?, 'view', 'live', ?, ?) ON CONFLICT DO NOTHING
          """,
        id,
        id,
        schema.workspaceId(),
        schema.id(),
        Names.checkTable(name),
        Names.key(name),
        metadata,
        principal);
  }

  /** The Iceberg metadata of this revision of a view. Empty if it was redefined since. */
  public Optional<String> viewMetadata(Dataset view) {
    return db.find(
        String.class,
        "SELECT view_metadata FROM datasets WHERE id = ? AND revision = ?",
        view.id(),
        view.revision());
  }

  /** False if the view was redefined or dropped since it was read. */
  public boolean redefineView(Dataset view, String metadata) {
    return db.tryUpdate(
        "UPDATE datasets SET view_metadata = ?, revision = ? WHERE id = ? AND revision = ? AND state = 'live'",
        metadata,
        UUID.randomUUID(),
        view.id(),
        view.revision());
  }

  /** Gives an existing upstream table a name. False if either name is taken. */
  public boolean adopt(
      SchemaEntry schema,
      String name,
      List<String> namespace,
      String upstreamName,
      String location) {
    UUID id = UUID.randomUUID();
    return schemas.updateInside(
        schema,
        """
          INSERT INTO datasets (id, revision, workspace_id, schema_id, name, name_key, kind, state,
            upstream_namespace, upstream_name, location, adopted, created_by)
          VALUES (?, ?, ?, ?, ?, ?, 'table', 'live', ?, ?, ?, true, 'admin') ON CONFLICT DO NOTHING
          """,
        id,
        id,
        schema.workspaceId(),
        schema.id(),
        Names.checkTable(name),
        Names.key(name),
        namespace.toArray(String[]::new),
        upstreamName,
        location);
  }

  /** Fails with a duplicate if the name is taken. False if the dataset is no longer live. */
  public boolean rename(Dataset dataset, SchemaEntry schema, String name) {
    return schemas.updateInside(
        schema,
        "UPDATE datasets SET schema_id = ?, name = ?, name_key = ? WHERE id = ? AND state = 'live'",
        schema.id(),
        Names.checkTable(name),
        Names.key(name),
        dataset.id());
  }

  /** Hides a dataset and frees its name. Its upstream table and files stay. */
  public boolean drop(Dataset dataset) {
    return db.tryUpdate(
        "UPDATE datasets SET state = 'dropped', dropped_at = now() WHERE id = ? AND state = 'live'",
        dataset.id());
  }

  /** Removes a dataset and its grants from the index. */
  public void forget(Dataset dataset) {
    db.inTransaction(
        h -> {
          h.execute(
              "DELETE FROM grants WHERE workspace_id = ? AND object_id = ?",
              dataset.workspaceId(),
              dataset.id());
          h.execute("DELETE FROM datasets WHERE id = ?", dataset.id());
        });
  }

  Optional<Dataset> first(String condition, Object... arguments) {
    return where(condition, arguments).stream().findFirst();
  }

  List<Dataset> where(String condition, Object... arguments) {
    return db.list(Dataset.class, SELECT + "WHERE " + condition, arguments);
  }
}
