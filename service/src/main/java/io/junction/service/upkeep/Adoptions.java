package io.junction.service.upkeep;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Upkeep;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Schemas;
import io.junction.service.gate.Resolver;
import io.junction.sql.facts.Name;
import jakarta.inject.Inject;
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

/** Gives upstream tables names. It changes the index only, table by table. */
final class Adoptions {
  /** The report has to fit in a workflow's result. */
  private static final int MAX_TABLES = 5_000;

  /** One run, with what its earlier tables took, which in a preview the index does not show. */
  private record Run(
      Resolver resolver,
      AdoptionRules rules,
      boolean apply,
      Set<TableIdentifier> tablesTaken,
      Set<String> namesTaken,
      Set<String> schemasMade) {}

  private final UpstreamGateway upstream;
  private final Storage storage;
  private final Schemas schemas;
  private final Datasets datasets;

  @Inject
  Adoptions(UpstreamGateway upstream, Storage storage, Schemas schemas, Datasets datasets) {
    this.upstream = upstream;
    this.storage = storage;
    this.schemas = schemas;
    this.datasets = datasets;
  }

  Upkeep.RepairReport adopt(Resolver resolver, Upkeep.AdoptRequest request, Runnable heartbeat) {
    List<Upkeep.Adoption> tables = new ArrayList<>(requireNonNullElse(request.tables(), List.of()));
    List<Upkeep.Adoption> namespaces = requireNonNullElse(request.namespaces(), List.of());
    // A table that is named by itself is an exception from its namespace's rule.
    Set<String> named = tables.stream().map(Upkeep.Adoption::upstream).collect(toSet());
    Set<Namespace> leftOut = new LinkedHashSet<>();
    for (Upkeep.Adoption namespace : namespaces) {
      heartbeat.run();
      tablesOf(namespace).filter(table -> !named.contains(table.upstream())).forEach(tables::add);
      leftOut.addAll(upstream.namespaces(DottedNames.namespace(namespace.upstream())));
    }
    namespaces.forEach(namespace -> leftOut.remove(DottedNames.namespace(namespace.upstream())));
    if (tables.size() > MAX_TABLES) {
      throw JunctionException.invalid(
          "That is %s tables, and one adopt takes %s. Give fewer namespaces, or lists of tables."
              .formatted(tables.size(), MAX_TABLES));
    }
    AdoptionRules rules = new AdoptionRules(upstream, storage, heartbeat);
    boolean apply = Boolean.TRUE.equals(request.apply());
    Run run = new Run(resolver, rules, apply, new HashSet<>(), new HashSet<>(), new HashSet<>());
    List<Upkeep.Repair> report = new ArrayList<>();
    for (Upkeep.Adoption table : tables) {
      report.add(Repairs.repair(table.name(), heartbeat, () -> adopt(run, table)));
    }
    String why =
        "This nested namespace is left out. Schemas do not nest, so adopt it as a schema of its own.";
    leftOut.forEach(
        inner -> report.add(new Upkeep.Repair(inner.toString(), Upkeep.Effect.UNCHANGED, why)));
    return new Upkeep.RepairReport(apply, report);
  }

  private Stream<Upkeep.Adoption> tablesOf(Upkeep.Adoption namespace) {
    var tables = upstream.tablesIfExists(DottedNames.namespace(namespace.upstream()));
    if (tables.isEmpty()) {
      throw new JunctionException(
          ErrorCode.NOT_FOUND,
          "The upstream catalog has no namespace %s. The census lists its tables."
              .formatted(namespace.upstream()));
    }
    String schema = namespace.name() + ".";
    return tables.get().stream()
        .sorted(Comparator.comparing(TableIdentifier::name))
        .map(
            t -> new Upkeep.Adoption(DottedNames.format(t), schema + DottedNames.quoted(t.name())));
  }

  private Upkeep.Repair adopt(Run run, Upkeep.Adoption adoption) {
    Resolver resolver = run.resolver();
    TableIdentifier source = DottedNames.parse(adoption.upstream());
    List<String> namespace = List.of(source.namespace().levels());
    Resolver.Path path = resolver.table(new Name(DottedNames.parts(adoption.name())));
    if (path.rest().size() != 2) {
      throw Repairs.refused(
          "A name is table, schema.table or catalog.schema.table. Schemas do not nest, and none has a catalog's name.");
    }
    String name = Names.checkTable(path.rest().get(1));
    Optional<Dataset> named = resolver.dataset(path);
    Optional<Dataset> mapped = datasets.findUpstream(namespace, source.name());
    if (mapped.isPresent() && mapped.equals(named)) {
      return new Upkeep.Repair(
          path.fullName(),
          Upkeep.Effect.UNCHANGED,
          "It already names " + adoption.upstream() + ".");
    } else if (mapped.isPresent() || run.tablesTaken().contains(source)) {
      throw Repairs.refused(adoption.upstream() + " already has a dataset.");
    } else if (named.isPresent() || run.namesTaken().contains(Names.key(path.fullName()))) {
      throw Repairs.refused("The name is taken. Choose another.");
    }
    String schemaName = path.rest().get(0);
    boolean schemaMissing = resolver.schemaOf(path).isEmpty();
    if (schemaMissing) {
      schemas.checkName(path.catalog().workspaceId(), schemaName);
    }
    TableMetadata table = run.rules().usable(source);
    if (run.apply()) {
      if (schemaMissing) {
        schemas.create(path.catalog(), schemaName, Map.of());
      }
      SchemaEntry schema =
          resolver
              .schemaOf(path)
              .orElseThrow(() -> Repairs.refused("Its schema was dropped just now."));
      if (!datasets.adopt(schema, name, namespace, source.name(), table.location())) {
        throw Repairs.refused("The name or the table was taken just now.");
      }
    }
    run.tablesTaken().add(source);
    run.namesTaken().add(Names.key(path.fullName()));
    boolean newSchema =
        schemaMissing && run.schemasMade().add(Names.key(path.catalog().name() + "." + schemaName));
    return new Upkeep.Repair(
        path.fullName(),
        Upkeep.Effect.CHANGED,
        (run.apply() ? "It now names " : "It would name ")
            + adoption.upstream()
            + (newSchema ? ", in a new schema." : "."));
  }
}
