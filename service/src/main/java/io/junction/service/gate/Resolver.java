package io.junction.service.gate;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Index;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.Securable;
import io.junction.ledger.index.Workspace;
import io.junction.sql.facts.Name;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves names the way the engine does, given a default catalog and schema. */
public final class Resolver {
  /** A name with its catalog split off and the default schema filled in. */
  public record Path(CatalogEntry catalog, List<String> rest) {
    public String fullName() {
      return Text.shorten(Text.oneLine(catalog.name() + "." + String.join(".", rest)), 400);
    }
  }

  private final Schemas schemas;
  private final Index index;
  private final List<CatalogEntry> catalogs;
  private final CatalogEntry catalog;
  private final List<String> namespace;

  /** The engine finds a catalog only under the spelling that it was configured with. */
  private final Set<String> spellings;

  Resolver(
      Schemas schemas,
      Index index,
      List<CatalogEntry> catalogs,
      String catalog,
      List<String> namespace,
      Set<String> spellings) {
    this.schemas = schemas;
    this.index = index;
    this.catalogs = catalogs;
    this.namespace = namespace;
    this.spellings = spellings;
    this.catalog = catalogNamed(catalog).orElseThrow(() -> missing("catalog", catalog));
  }

  /** A dotted name from a request field. No accepted name holds a dot or a backtick. */
  public static Name parse(String dotted) {
    return Name.of(Text.storable(dotted).replace("`", "").split("\\.", -1));
  }

  /** With other defaults: a request's, or a view's. */
  Resolver within(String otherCatalog, List<String> otherNamespace) {
    return new Resolver(schemas, index, catalogs, otherCatalog, otherNamespace, spellings);
  }

  /** With the defaults of an earlier USE or of a temporary view, which need not exist any more. */
  Resolver within(Workspace workspace, @Nullable String dotted) {
    Resolver defaults = within(workspace.defaultCatalog(), List.of(workspace.defaultSchema()));
    if (dotted == null) {
      return defaults;
    }
    Path path = defaults.namespace(parse(dotted));
    return within(path.catalog().name(), path.rest().isEmpty() ? List.of("default") : path.rest());
  }

  public Index index() {
    return index;
  }

  CatalogEntry defaultCatalog() {
    return catalog;
  }

  String defaultSchema() {
    return String.join(".", namespace);
  }

  Set<String> spellings() {
    return Set.copyOf(spellings);
  }

  /** Where a table or view name points. */
  public Path table(Name name) {
    List<String> parts = name.parts();
    return parts.size() == 1
        ? new Path(catalog, Stream.concat(namespace.stream(), parts.stream()).toList())
        : namespace(name);
  }

  /** Where the name of a schema, or of a catalog alone, points. */
  Path namespace(Name name) {
    List<String> parts = name.parts();
    return parts.stream()
        .findFirst()
        .flatMap(this::catalogNamed)
        .map(named -> new Path(named, parts.subList(1, parts.size())))
        .orElse(new Path(catalog, parts));
  }

  boolean startsWithCatalog(Name name) {
    return name.parts().size() > 2 && catalogNamed(name.parts().get(0)).isPresent();
  }

  public Optional<Dataset> dataset(Path path) {
    return path.rest().size() == 2
        ? index.find(path.catalog(), path.rest().get(0), path.rest().get(1))
        : Optional.empty();
  }

  /** The table or view of this name, if the principal may see it. */
  public Dataset visible(Rights rights, Name name) {
    Path path = table(name);
    return dataset(path).filter(rights::finds).orElseThrow(() -> missingTable(rights, path));
  }

  JunctionException missingTable(Rights rights, Path path) {
    JunctionException missing = unresolved(path);
    Securable holder = schemaOf(path).<Securable>map(schema -> schema).orElse(path.catalog());
    return rights.has(Privilege.TABLE_LIST, holder)
        ? new JunctionException(missing.code(), missing.detail(), new TableAbsent())
        : missing;
  }

  Optional<SchemaEntry> schema(Path path) {
    return path.rest().size() == 1
        ? index.findSchema(path.catalog(), path.rest().get(0))
        : Optional.empty();
  }

  /** The schema of this name, if the principal may see it. */
  public SchemaEntry visibleSchema(Rights rights, Name name) {
    Path given = namespace(name);
    Path path = given.rest().isEmpty() ? new Path(given.catalog(), List.of("default")) : given;
    return existingSchema(rights, path);
  }

  SchemaEntry existingSchema(Rights rights, Path path) {
    return schema(path).filter(rights::finds).orElseThrow(() -> missingSchema(rights, path));
  }

  static JunctionException missingSchema(Rights rights, Path path) {
    JunctionException missing = missing("schema", path.fullName());
    return path.rest().size() == 1 && rights.has(Privilege.TABLE_LIST, path.catalog())
        ? new JunctionException(missing.code(), missing.detail(), new SchemaAbsent())
        : missing;
  }

  /** The schema that holds, or would hold, the table at a path. */
  public Optional<SchemaEntry> schemaOf(Path table) {
    return table.rest().size() == 2
        ? schema(new Path(table.catalog(), table.rest().subList(0, 1)))
        : Optional.empty();
  }

  void checkSchemaName(Path path) {
    schemas.checkName(path.catalog().workspaceId(), path.rest().get(0));
  }

  /** The catalog, schema or dataset of this name. */
  public Optional<Securable> securable(Name name) {
    Path path = namespace(name);
    if (path.rest().isEmpty()) {
      return Optional.of(path.catalog());
    }
    Optional<SchemaEntry> schema = schema(path);
    Optional<Dataset> dataset = dataset(table(name));
    if (schema.isPresent() && dataset.isPresent()) {
      throw JunctionException.invalid(
          "%s could be the schema %s or %s. Write it in full."
              .formatted(name, schema.get().fullName(), dataset.get().fullName()));
    }
    return schema.<Securable>map(s -> s).or(() -> dataset);
  }

  static JunctionException unresolved(Path path) {
    return new JunctionException(
        ErrorCode.UNRESOLVED_TABLE,
        "There is no table or view %s. Check the name, or ask an owner for access."
            .formatted(path.fullName()));
  }

  static JunctionException missing(String kind, String name) {
    return new JunctionException(
        ErrorCode.NOT_FOUND,
        "There is no %s %s. Check the name, or create it first."
            .formatted(kind, Text.shorten(name, 400)));
  }

  private Optional<CatalogEntry> catalogNamed(String name) {
    Optional<CatalogEntry> found =
        catalogs.stream().filter(c -> Names.same(c.name(), name)).findFirst();
    found.ifPresent(c -> spellings.add(name));
    return found;
  }
}
