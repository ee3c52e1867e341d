package io.junction.ledger.index;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The catalogs and schemas of the index. No schema shares its name with a catalog of its workspace,
 * so the first part of a dotted name is never ambiguous.
 */
public final class Schemas {
  /** What became of a drop. */
  public enum Drop {
    DONE,
    /** It still holds a table or view. */
    NOT_EMPTY,
    /** Another drop came first. */
    GONE_ALREADY
  }

  private static final String SELECT =
      """
      SELECT s.id, c.workspace_id, s.catalog_id, c.name AS catalog, s.name
      FROM schemas s JOIN catalogs c ON c.id = s.catalog_id WHERE s.dropped_at IS NULL
      """;

  private final Database db;

  @Inject
  public Schemas(Database db) {
    this.db = db;
  }

  public List<CatalogEntry> catalogs(UUID workspaceId) {
    return db.list(
        CatalogEntry.class,
        "SELECT id, workspace_id, name FROM catalogs WHERE workspace_id = ? ORDER BY name_key",
        workspaceId);
  }

  public Optional<CatalogEntry> findCatalog(UUID workspaceId, String name) {
    return catalogs(workspaceId).stream().filter(c -> Names.same(c.name(), name)).findFirst();
  }

  /** Creates a catalog with the schema {@code default}. False if it exists. */
  public boolean createCatalog(UUID workspaceId, String name) {
    CatalogEntry catalog =
        new CatalogEntry(UUID.randomUUID(), workspaceId, Names.checkCatalog(name));
    return db.transaction(
        h -> {
          lockNames(workspaceId);
          if (findCatalog(workspaceId, name).isPresent()) {
            return false;
          } else if (Names.same(name, "default")
              || catalogs(workspaceId).stream().anyMatch(c -> find(c, name).isPresent())) {
            throw new JunctionException(
                ErrorCode.CONFLICT,
                "A schema is named %s, and a catalog cannot share a schema's name. Choose another."
                    .formatted(name));
          }
          h.execute(
              "INSERT INTO catalogs (id, workspace_id, name, name_key) VALUES (?, ?, ?, ?)",
              catalog.id(),
              workspaceId,
              name,
              Names.key(name));
          return create(catalog, "default", Map.of());
        });
  }

  public List<SchemaEntry> list(CatalogEntry catalog) {
    return db.list(SchemaEntry.class, SELECT + "AND c.id = ? ORDER BY s.name_key", catalog.id());
  }

  public Optional<SchemaEntry> find(CatalogEntry catalog, String name) {
    return db.find(
        SchemaEntry.class,
        SELECT + "AND c.id = ? AND s.name_key = ?",
        catalog.id(),
        Names.key(name));
  }

  /** Refuses a name that no new schema of this workspace may have. */
  public void checkName(UUID workspaceId, String name) {
    if (findCatalog(workspaceId, Names.checkSchema(name)).isPresent()) {
      throw JunctionException.invalid(
          "A catalog is named %s, and a schema cannot share a catalog's name. Choose another."
              .formatted(name));
    }
  }

  /** False if the schema exists. */
  public boolean create(CatalogEntry catalog, String name, Map<String, String> properties) {
    return db.transaction(
        h -> {
          lockNames(catalog.workspaceId());
          checkName(catalog.workspaceId(), name);
          return db.tryUpdate(
              """
          INSERT INTO schemas (id, catalog_id, name, name_key, properties) VALUES (?, ?, ?, ?, ?)
          ON CONFLICT DO NOTHING
          """,
              UUID.randomUUID(),
              catalog.id(),
              name,
              Names.key(name),
              Json.write(properties));
        });
  }

  public Map<String, String> properties(SchemaEntry schema) {
    String json = db.one(String.class, "SELECT properties FROM schemas WHERE id = ?", schema.id());
    Map<String, String> properties = new TreeMap<>();
    Json.read(json, JsonNode.class)
        .forEachEntry((key, value) -> properties.put(key, value.asText()));
    return properties;
  }

  /** Sets some properties and removes others. Returns the keys that the schema had before. */
  public Set<String> changeProperties(
      SchemaEntry schema, Map<String, String> set, List<String> removed) {
    return db.transaction(
        h -> {
          h.execute("SELECT FROM schemas WHERE id = ? FOR NO KEY UPDATE", schema.id());
          lockAgainstDrop(schema.id(), schema.fullName());
          Map<String, String> properties = properties(schema);
          Set<String> before = Set.copyOf(properties.keySet());
          removed.forEach(properties::remove);
          properties.putAll(set);
          h.execute(
              "UPDATE schemas SET properties = ? WHERE id = ?",
              Json.write(properties),
              schema.id());
          return before;
        });
  }

  /** Refuses the workspace's default schema. */
  public Drop drop(SchemaEntry schema) {
    return db.transaction(
        h -> {
          if (!lock(schema.id(), "FOR UPDATE")) {
            return Drop.GONE_ALREADY;
          }
          if (db.one(
              Boolean.class,
              "SELECT count(*) > 0 FROM workspaces WHERE id = ? AND default_catalog = ? AND default_schema = ?",
              schema.workspaceId(),
              schema.catalog(),
              schema.name())) {
            throw JunctionException.invalid(
                schema.fullName()
                    + " is the workspace's default schema. Set another default before you drop it.");
          }
          return db.tryUpdate(
                  """
          UPDATE schemas s SET dropped_at = now() WHERE id = ?
          AND NOT EXISTS (SELECT FROM datasets WHERE schema_id = s.id AND state IN ('creating', 'live'))
          """,
                  schema.id())
              ? Drop.DONE
              : Drop.NOT_EMPTY;
        });
  }

  /** Brings a dropped schema back, with its properties and grants. False if its name is taken. */
  boolean restore(SchemaEntry schema) {
    return db.transaction(
        h -> {
          lockNames(schema.workspaceId());
          checkName(schema.workspaceId(), schema.name());
          return db.tryUpdate(
              """
              UPDATE schemas s SET dropped_at = NULL WHERE id = ? AND NOT EXISTS (SELECT FROM schemas
                WHERE catalog_id = s.catalog_id AND name_key = s.name_key AND dropped_at IS NULL AND id <> s.id)
              """,
              schema.id());
        });
  }

  /** Runs an update while the schema cannot be dropped. Returns whether it changed a row. */
  boolean updateInside(SchemaEntry schema, String sql, @Nullable Object... arguments) {
    return db.transaction(
        h -> {
          lockAgainstDrop(schema.id(), schema.fullName());
          return db.tryUpdate(sql, arguments);
        });
  }

  /** Keeps a schema from being dropped until the surrounding transaction ends. */
  void lockAgainstDrop(UUID id, String name) {
    if (!lock(id, "FOR SHARE")) {
      throw JunctionException.invalid(
          "The schema " + name + " was dropped. Create it again first.");
    }
  }

  /** False if the schema was dropped. */
  private boolean lock(UUID id, String mode) {
    String sql = "SELECT 1 FROM schemas WHERE id = ? AND dropped_at IS NULL " + mode;
    return db.find(Integer.class, sql, id).isPresent();
  }

  void lockNames(UUID workspaceId) {
    db.update("SELECT FROM workspaces WHERE id = ? FOR NO KEY UPDATE", workspaceId);
  }
}
