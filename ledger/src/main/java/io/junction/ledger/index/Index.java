package io.junction.ledger.index;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * The names of schemas, tables and views as one caller sees and changes them: those that everyone
 * has, or those inside a transaction. A change that returns false has lost a race.
 */
public interface Index {
  /** A rename's new name is in use. */
  final class NameTaken extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  Optional<SchemaEntry> findSchema(CatalogEntry catalog, String name);

  List<SchemaEntry> schemas(CatalogEntry catalog);

  Map<String, String> properties(SchemaEntry schema);

  /** The live dataset of this name. */
  Optional<Dataset> find(CatalogEntry catalog, String schema, String name);

  /** The live datasets of a schema, by name. */
  List<Dataset> list(SchemaEntry schema);

  /** The Iceberg metadata of this revision of a view. Empty if it was redefined since. */
  Optional<String> viewMetadata(Dataset view);

  boolean createSchema(CatalogEntry catalog, String name, Map<String, String> properties);

  Schemas.Drop dropSchema(SchemaEntry schema);

  boolean createView(SchemaEntry schema, UUID id, String name, String metadata, String principal);

  boolean redefineView(Dataset view, String metadata);

  /** Fails with {@link NameTaken} if the new name is in use. */
  boolean rename(Dataset dataset, SchemaEntry schema, String name);

  boolean drop(Dataset dataset);
}
