package io.junction.ledger.index;

import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.JdbiException;

/** The index that everyone sees. */
public final class SharedIndex implements Index {
  private final Schemas schemas;
  private final Datasets datasets;

  @Inject
  SharedIndex(Schemas schemas, Datasets datasets) {
    this.schemas = schemas;
    this.datasets = datasets;
  }

  @Override
  public Optional<SchemaEntry> findSchema(CatalogEntry catalog, String name) {
    return schemas.find(catalog, name);
  }

  @Override
  public List<SchemaEntry> schemas(CatalogEntry catalog) {
    return schemas.list(catalog);
  }

  @Override
  public Map<String, String> properties(SchemaEntry schema) {
    return schemas.properties(schema);
  }

  @Override
  public Optional<Dataset> find(CatalogEntry catalog, String schema, String name) {
    return datasets.find(catalog, schema, name);
  }

  @Override
  public List<Dataset> list(SchemaEntry schema) {
    return datasets.list(schema);
  }

  @Override
  public Optional<String> viewMetadata(Dataset view) {
    return datasets.viewMetadata(view);
  }

  @Override
  public boolean createSchema(CatalogEntry catalog, String name, Map<String, String> properties) {
    return schemas.create(catalog, name, properties);
  }

  @Override
  public Schemas.Drop dropSchema(SchemaEntry schema) {
    return schemas.drop(schema);
  }

  @Override
  public boolean createView(
      SchemaEntry schema, UUID id, String name, String metadata, String principal) {
    return datasets.createView(schema, id, name, metadata, principal);
  }

  @Override
  public boolean redefineView(Dataset view, String metadata) {
    return datasets.redefineView(view, metadata);
  }

  @Override
  public boolean drop(Dataset dataset) {
    return datasets.drop(dataset);
  }

  @Override
  public boolean rename(Dataset dataset, SchemaEntry schema, String name) {
    try {
      return datasets.rename(dataset, schema, name);
    } catch (JdbiException e) {
      throw Database.isDuplicate(e) ? new NameTaken() : e;
    }
  }
}
