package io.junction.service.upkeep;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.junction.commit.Lake;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Upkeep;
import io.junction.ledger.Store;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.service.gate.Resolver;
import io.junction.service.gate.Resolvers;
import io.junction.sql.facts.Name;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** One run of adopt. It changes the index only, table by table, and is safe to repeat. */
final class Adoptions {
  /** The report has to fit in a workflow's result. */
  private static final int MOST_TABLES = 5_000;

  private final Lake lake;
  private final Store store;
  private final Upkeep.AdoptRequest request;
  private final Resolver resolver;
  private final boolean apply;
  private final Runnable heartbeat;
  private final AdoptionRules rules;

  // What earlier tables of this run took, which in a preview the index does not show.
  private final Set<TableIdentifier> tablesTaken = new HashSet<>();
  private final Set<String> namesTaken = new HashSet<>();
  private final Set<String> schemasMade = new HashSet<>();

  Adoptions(Lake lake, Upkeep.AdoptRequest request, Runnable heartbeat) {
    this.heartbeat = heartbeat;
    this.rules = new AdoptionRules(lake.upstream(), lake.storage(), heartbeat);
    this.lake = lake;
    this.store = lake.store();
    this.request = request;
    this.resolver =
        new Resolvers(store.schemas(), store.datasets())
            .of(store.workspaces().named(request.workspace()));
    this.apply = Boolean.TRUE.equals(request.apply());
  }

  Upkeep.RepairReport run() {
    List<Upkeep.Adoption> tables = new ArrayList<>(requireNonNullElse(request.tables(), List.of()));
    List<Upkeep.Adoption> namespaces = requireNonNullElse(request.namespaces(), List.of());
    // A table that is named by itself is an exception from its namespace's rule.
    Set<String> named = tables.stream().map(Upkeep.Adoption::upstream).collect(toSet());
    Set<Namespace> leftOut = new LinkedHashSet<>();
    for (Upkeep.Adoption namespace : namespaces) {
      heartbeat.run();
      tablesOf(namespace).filter(table -> !named.contains(table.upstream())).forEach(tables::add);
      leftOut.addAll(lake.upstream().namespaces(DottedNames.namespace(namespace.upstream())));
    }
    namespaces.forEach(namespace -> leftOut.remove(DottedNames.namespace(namespace.upstream())));
    if (tables.size() > MOST_TABLES) {
      throw JunctionException.invalid(
          "That is "
              + tables.size()
              + " tables, and one adopt takes "
              + MOST_TABLES
              + ". Give fewer namespaces, or lists of tables.");
    }
    List<Upkeep.Repair> report = new ArrayList<>();
    tables.forEach(
        table -> report.add(Repairs.repair(table.name(), heartbeat, () -> adopt(table))));
    leftOut.forEach(
        inner ->
            report.add(
                new Upkeep.Repair(
                    inner.toString(),
                    Upkeep.Effect.UNCHANGED,
                    "This nested namespace is left out. Schemas do not nest, so adopt it as a schema of its own.")));
    return new Upkeep.RepairReport(apply, report);
  }

  private Stream<Upkeep.Adoption> tablesOf(Upkeep.Adoption namespace) {
    return lake
        .upstream()
        .tablesIfExists(DottedNames.namespace(namespace.upstream()))
        .orElseThrow(
            () ->
                new JunctionException(
                    ErrorCode.NOT_FOUND,
                    "The upstream catalog has no namespace "
                        + namespace.upstream()
                        + ". The census lists its tables."))
        .stream()
        .sorted(Comparator.comparing(TableIdentifier::name))
        .map(
            table ->
                new Upkeep.Adoption(
                    DottedNames.dotted(table),
                    namespace.name() + "." + DottedNames.quoted(table.name())));
  }

  private Upkeep.Repair adopt(Upkeep.Adoption adoption) {
    TableIdentifier upstream = DottedNames.undotted(adoption.upstream());
    List<String> namespace = List.of(upstream.namespace().levels());
    Resolver.Path place = resolver.table(new Name(DottedNames.parts(adoption.name())));
    if (place.rest().size() != 2) {
      throw Repairs.refused(
          "A name is table, schema.table or catalog.schema.table. Schemas do not nest, and none has a catalog's name.");
    }
    String name = Names.checkTable(place.rest().get(1));
    Optional<Dataset> named = resolver.dataset(place);
    Optional<Dataset> mapped = store.datasets().findUpstream(namespace, upstream.name());
    if (mapped.isPresent() && mapped.equals(named)) {
      return new Upkeep.Repair(
          place.fullName(),
          Upkeep.Effect.UNCHANGED,
          "It already names " + adoption.upstream() + ".");
    } else if (mapped.isPresent() || tablesTaken.contains(upstream)) {
      throw Repairs.refused(adoption.upstream() + " already has a dataset.");
    } else if (named.isPresent() || namesTaken.contains(Names.key(place.fullName()))) {
      throw Repairs.refused("The name is taken. Choose another.");
    }
    String schemaName = place.rest().get(0);
    boolean schemaMissing = resolver.schemaOf(place).isEmpty();
    if (schemaMissing) {
      store.schemas().checkName(place.catalog().workspaceId(), schemaName);
    }
    TableMetadata table = rules.usable(upstream);
    if (apply) {
      if (schemaMissing) {
        store.schemas().create(place.catalog(), schemaName, Map.of());
      }
      SchemaEntry schema =
          resolver
              .schemaOf(place)
              .orElseThrow(() -> Repairs.refused("Its schema was dropped just now."));
      if (!store.datasets().adopt(schema, name, namespace, upstream.name(), table.location())) {
        throw Repairs.refused("The name or the table was taken just now.");
      }
    }
    tablesTaken.add(upstream);
    namesTaken.add(Names.key(place.fullName()));
    boolean newSchema =
        schemaMissing && schemasMade.add(Names.key(place.catalog().name() + "." + schemaName));
    return new Upkeep.Repair(
        place.fullName(),
        Upkeep.Effect.CHANGED,
        (apply ? "It now names " : "It would name ")
            + adoption.upstream()
            + (newSchema ? ", in a new schema." : "."));
  }
}
