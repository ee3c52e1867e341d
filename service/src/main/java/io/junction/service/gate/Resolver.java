package io.junction.service.gate;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import io.junction.ledger.Store;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Securable;
import io.junction.ledger.index.Workspace;
import io.junction.sql.facts.Name;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves names the way Spark does, given a default catalog and schema. */
public final class Resolver {
  /** A name with its catalog split off and the default schema filled in. */
  public record Place(CatalogEntry catalog, List<String> rest) {
    public String fullName() {
      return Text.shorten(Text.oneLine(catalog.name() + "." + String.join(".", rest)), 400);
    }
  }

  private final Store store;
  private final List<CatalogEntry> catalogs;
  private final CatalogEntry catalog;
  private final List<String> namespace;

  /** Spark finds a catalog only under the spelling that it was configured with. */
  private final Set<String> spellings;

  private Resolver(
      Store store,
      List<CatalogEntry> catalogs,
      String catalog,
      List<String> namespace,
      Set<String> spellings) {
    this.store = store;
    this.catalogs = catalogs;
    this.namespace = namespace;
    this.spellings = spellings;
    this.catalog = catalogNamed(catalog).orElseThrow(() -> missing("catalog", catalog));
  }

  /** With the workspace's declared defaults. */
  public static Resolver of(Store store, Workspace workspace) {
    return new Resolver(
        store,
        store.schemas().catalogs(workspace.id()),
        workspace.defaultCatalog(),
        List.of(workspace.defaultSchema()),
        new LinkedHashSet<>());
  }

  /** A dotted name from a request field. No accepted name holds a dot or a backtick. */
  public static Name parse(String dotted) {
    return Name.of(Text.storable(dotted).replace("`", "").split("\\.", -1));
  }

  /** With other defaults: a request's, or a view's. */
  Resolver within(@Nullable String otherCatalog, List<String> otherNamespace) {
    return new Resolver(
        store,
        catalogs,
        requireNonNullElse(otherCatalog, catalog.name()),
        otherNamespace,
        spellings);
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
  public Place table(Name name) {
    List<String> parts = name.parts();
    return parts.size() == 1
        ? new Place(catalog, Stream.concat(namespace.stream(), parts.stream()).toList())
        : namespace(name);
  }

  /** Where the name of a schema, or of a catalog alone, points. */
  Place namespace(Name name) {
    List<String> parts = name.parts();
    return parts.stream()
        .findFirst()
        .flatMap(this::catalogNamed)
        .map(named -> new Place(named, parts.subList(1, parts.size())))
        .orElse(new Place(catalog, parts));
  }

  boolean startsWithCatalog(Name name) {
    return name.parts().size() > 2 && catalogNamed(name.parts().get(0)).isPresent();
  }

  public Optional<Dataset> dataset(Place place) {
    return place.rest().size() == 2
        ? store.datasets().find(place.catalog(), place.rest().get(0), place.rest().get(1))
        : Optional.empty();
  }

  /** The table or view of this name, if the principal may see it. */
  public Dataset visible(Rights rights, Name name) {
    Place place = table(name);
    return dataset(place).filter(rights::finds).orElseThrow(() -> unresolved(place));
  }

  Optional<SchemaEntry> schema(Place place) {
    return place.rest().size() == 1
        ? store.schemas().find(place.catalog(), place.rest().get(0))
        : Optional.empty();
  }

  /** The schema of this name, if the principal may see it. */
  public SchemaEntry visibleSchema(Rights rights, Name name) {
    Place given = namespace(name);
    Place place = given.rest().isEmpty() ? new Place(given.catalog(), List.of("default")) : given;
    return schema(place)
        .filter(rights::finds)
        .orElseThrow(() -> missing("schema", place.fullName()));
  }

  /** The schema that holds, or would hold, the table at a place. */
  public Optional<SchemaEntry> schemaOf(Place table) {
    return table.rest().size() == 2
        ? schema(new Place(table.catalog(), table.rest().subList(0, 1)))
        : Optional.empty();
  }

  /** The catalog, schema or dataset of this name. */
  public Optional<Securable> securable(Name name) {
    Place place = namespace(name);
    if (place.rest().isEmpty()) {
      return Optional.of(place.catalog());
    }
    Optional<SchemaEntry> schema = schema(place);
    Optional<Dataset> dataset = dataset(table(name));
    if (schema.isPresent() && dataset.isPresent()) {
      throw JunctionException.invalid(
          name
              + " could be the schema "
              + schema.get().fullName()
              + " or "
              + dataset.get().fullName()
              + ". Write it in full.");
    }
    return schema.<Securable>map(s -> s).or(() -> dataset);
  }

  static JunctionException unresolved(Place place) {
    return new JunctionException(
        ErrorCode.UNRESOLVED_TABLE,
        "There is no table or view "
            + place.fullName()
            + ". Check the name, or ask an owner for access.");
  }

  static JunctionException missing(String kind, String name) {
    return new JunctionException(
        ErrorCode.NOT_FOUND,
        "There is no "
            + kind
            + " "
            + Text.shorten(name, 400)
            + ". Check the name, or create it first.");
  }

  private Optional<CatalogEntry> catalogNamed(String name) {
    Optional<CatalogEntry> found =
        catalogs.stream().filter(c -> Names.same(c.name(), name)).findFirst();
    found.ifPresent(c -> spellings.add(name));
    return found;
  }
}
