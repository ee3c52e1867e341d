package io.junction.ledger.index;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** The shared index with a transaction's edits laid over it. It serves one request. */
public final class StagedIndex implements Index {
  private final Index shared;
  private final Consumer<IndexEdit> sink;
  private final Map<UUID, IndexEdit.CreateSchema> newSchemas = new LinkedHashMap<>();
  private final Set<UUID> droppedSchemas = new HashSet<>();
  private final Map<UUID, Dataset> changed = new LinkedHashMap<>();

  /** By revision. */
  private final Map<UUID, String> viewMetadata = new HashMap<>();

  /** The sink is given each further edit. */
  public StagedIndex(Index shared, List<IndexEdit> edits, Consumer<IndexEdit> sink) {
    this.shared = shared;
    this.sink = sink;
    edits.forEach(this::show);
  }

  /** Stages an edit that its caller has checked. */
  public void add(IndexEdit edit) {
    sink.accept(edit);
    show(edit);
  }

  @Override
  public Optional<SchemaEntry> findSchema(CatalogEntry catalog, String name) {
    return ownSchemas(catalog)
        .filter(schema -> Names.same(schema.name(), name))
        .findFirst()
        .or(
            () ->
                shared
                    .findSchema(catalog, name)
                    .filter(schema -> !droppedSchemas.contains(schema.id())));
  }

  @Override
  public List<SchemaEntry> schemas(CatalogEntry catalog) {
    Stream<SchemaEntry> others =
        shared.schemas(catalog).stream().filter(schema -> !droppedSchemas.contains(schema.id()));
    return byName(Stream.concat(ownSchemas(catalog), others), SchemaEntry::name);
  }

  @Override
  public Map<String, String> properties(SchemaEntry schema) {
    IndexEdit.CreateSchema own = newSchemas.get(schema.id());
    return own == null ? shared.properties(schema) : own.properties();
  }

  @Override
  public Optional<Dataset> find(CatalogEntry catalog, String schema, String name) {
    return findSchema(catalog, schema).flatMap(in -> find(in, name));
  }

  @Override
  public List<Dataset> list(SchemaEntry schema) {
    Stream<Dataset> others =
        shared.list(schema).stream().filter(dataset -> !changed.containsKey(dataset.id()));
    return byName(Stream.concat(ownDatasets(schema), others), Dataset::name);
  }

  @Override
  public Optional<String> viewMetadata(Dataset view) {
    return Optional.ofNullable(viewMetadata.get(view.revision()))
        .or(() -> shared.viewMetadata(view));
  }

  @Override
  public boolean createSchema(CatalogEntry catalog, String name, Map<String, String> properties) {
    SchemaEntry schema =
        new SchemaEntry(
            UUID.randomUUID(), catalog.workspaceId(), catalog.id(), catalog.name(), name);
    return addIf(
        findSchema(catalog, name).isEmpty(), new IndexEdit.CreateSchema(schema, properties));
  }

  @Override
  public Schemas.Drop dropSchema(SchemaEntry schema) {
    return addIf(list(schema).isEmpty(), new IndexEdit.DropSchema(schema))
        ? Schemas.Drop.DONE
        : Schemas.Drop.NOT_EMPTY;
  }

  @Override
  public boolean createView(
      SchemaEntry schema, UUID id, String name, String metadata, String principal) {
    Dataset view = Dataset.named(schema, id, Names.checkTable(name), Dataset.Kind.VIEW);
    return addIf(find(schema, name).isEmpty(), new IndexEdit.CreateView(view, metadata, principal));
  }

  @Override
  public boolean redefineView(Dataset view, String metadata) {
    Dataset after = view.with(view.schemaEntry(), view.name(), view.state(), UUID.randomUUID());
    Optional<String> before = viewMetadata(view);
    return addIf(
        before.isPresent(), new IndexEdit.Change(view, after, before.orElse(null), metadata));
  }

  @Override
  public boolean rename(Dataset dataset, SchemaEntry schema, String name) {
    if (find(schema, name).filter(other -> !other.id().equals(dataset.id())).isPresent()) {
      throw new NameTaken();
    }
    add(
        IndexEdit.Change.of(
            dataset,
            dataset.with(schema, Names.checkTable(name), dataset.state(), dataset.revision())));
    return true;
  }

  @Override
  public boolean drop(Dataset dataset) {
    add(IndexEdit.Change.of(dataset, dataset.at(Dataset.Stage.DROPPED)));
    return true;
  }

  private boolean addIf(boolean possible, IndexEdit edit) {
    if (possible) {
      add(edit);
    }
    return possible;
  }

  private void show(IndexEdit edit) {
    if (edit instanceof IndexEdit.CreateSchema create) {
      newSchemas.put(create.schema().id(), create);
    } else if (edit instanceof IndexEdit.DropSchema drop) {
      newSchemas.remove(drop.schema().id());
      droppedSchemas.add(drop.schema().id());
    } else if (edit instanceof IndexEdit.CreateView create) {
      changed.put(create.view().id(), create.view());
      viewMetadata.put(create.view().revision(), create.metadata());
    } else if (edit instanceof IndexEdit.Change change) {
      changed.put(change.after().id(), change.after());
      if (change.viewAfter() != null) {
        viewMetadata.put(change.after().revision(), change.viewAfter());
      }
    }
  }

  private Optional<Dataset> find(SchemaEntry schema, String name) {
    CatalogEntry catalog =
        new CatalogEntry(schema.catalogId(), schema.workspaceId(), schema.catalog());
    return ownDatasets(schema)
        .filter(dataset -> Names.same(dataset.name(), name))
        .findFirst()
        .or(
            () ->
                shared
                    .find(catalog, schema.name(), name)
                    .filter(
                        dataset ->
                            dataset.schemaId().equals(schema.id())
                                && !changed.containsKey(dataset.id())));
  }

  private Stream<SchemaEntry> ownSchemas(CatalogEntry catalog) {
    return newSchemas.values().stream()
        .map(IndexEdit.CreateSchema::schema)
        .filter(schema -> schema.catalogId().equals(catalog.id()));
  }

  private Stream<Dataset> ownDatasets(SchemaEntry schema) {
    return changed.values().stream()
        .filter(d -> d.state() == Dataset.Stage.LIVE && d.schemaId().equals(schema.id()));
  }

  /** The first of each name, which is the transaction's own. */
  private static <T> List<T> byName(Stream<T> all, Function<T, String> name) {
    Map<String, T> sorted = new TreeMap<>();
    all.forEach(one -> sorted.putIfAbsent(Names.key(name.apply(one)), one));
    return List.copyOf(sorted.values());
  }
}
