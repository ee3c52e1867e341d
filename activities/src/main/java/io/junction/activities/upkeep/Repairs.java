package io.junction.activities.upkeep;

import io.junction.activities.gate.Resolver;
import io.junction.catalog.Lake;
import io.junction.catalog.upstream.Upstream;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Upkeep;
import io.junction.ledger.Store;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/** Adopts orphans and forgets phantoms. Both change the index only, and are safe to repeat. */
final class Repairs {
  private final Lake lake;
  private final Store store;

  Repairs(Lake lake) {
    this.lake = lake;
    this.store = lake.store();
  }

  Upkeep.RepairReport adopt(Upkeep.AdoptRequest request, Runnable heartbeat) {
    boolean apply = Boolean.TRUE.equals(request.apply());
    Resolver resolver = Resolver.of(store, store.workspaces().named(request.workspace()));
    Set<String> used = new HashSet<>();
    return new Upkeep.RepairReport(
        apply,
        request.tables().stream()
            .map(
                table -> repair(table.name(), heartbeat, () -> adopt(resolver, table, apply, used)))
            .toList());
  }

  Upkeep.RepairReport forget(Upkeep.ForgetRequest request, Runnable heartbeat) {
    boolean apply = Boolean.TRUE.equals(request.apply());
    Resolver resolver = Resolver.of(store, store.workspaces().named(request.workspace()));
    return new Upkeep.RepairReport(
        apply,
        request.tables().stream()
            .map(name -> repair(name, heartbeat, () -> forget(resolver, name, apply)))
            .toList());
  }

  private Upkeep.Repair adopt(
      Resolver resolver, Upkeep.Adoption adoption, boolean apply, Set<String> used) {
    TableIdentifier upstream = Census.undotted(adoption.upstream());
    List<String> namespace = List.of(upstream.namespace().levels());
    Resolver.Place place = resolver.table(Resolver.parse(adoption.name()));
    SchemaEntry schema =
        resolver
            .schemaOf(place)
            .orElseThrow(() -> refused("Its schema does not exist. Create the schema first."));
    String name = Names.checkTable(place.rest().get(1));
    Optional<Dataset> named = resolver.dataset(place);
    Optional<Dataset> mapped = store.datasets().findUpstream(namespace, upstream.name());
    if (mapped.isPresent() && mapped.equals(named)) {
      return new Upkeep.Repair(
          place.fullName(),
          Upkeep.Effect.UNCHANGED,
          "It already names " + adoption.upstream() + ".");
    } else if (mapped.isPresent() || !used.add("upstream " + upstream)) {
      throw refused(adoption.upstream() + " already has a dataset.");
    } else if (named.isPresent() || !used.add("name " + Names.key(place.fullName()))) {
      throw refused("The name is taken. Choose another.");
    }
    TableMetadata table =
        lake.upstream()
            .find(upstream)
            .orElseThrow(
                () -> refused("The upstream catalog has no table " + adoption.upstream() + "."));
    if (table.formatVersion() < 2) {
      throw refused("The table is of format version 1. Upgrade it to version 2 first.");
    } else if (apply
        && !store.datasets().adopt(schema, name, namespace, upstream.name(), table.location())) {
      throw refused("The name or the table was taken just now.");
    }
    return new Upkeep.Repair(
        place.fullName(),
        Upkeep.Effect.CHANGED,
        (apply ? "It now names " : "It would name ") + adoption.upstream() + ".");
  }

  private Upkeep.Repair forget(Resolver resolver, String name, boolean apply) {
    Resolver.Place place = resolver.table(Resolver.parse(name));
    Optional<Dataset> found = resolver.dataset(place);
    if (found.isEmpty()) {
      return new Upkeep.Repair(
          place.fullName(), Upkeep.Effect.UNCHANGED, "The index has no such dataset.");
    }
    Dataset dataset = found.get();
    if (dataset.isView() || lake.upstream().find(Upstream.nameOf(dataset)).isPresent()) {
      throw refused("It is not a phantom. Drop it with SQL.");
    }
    store
        .db()
        .inTransaction(
            h -> {
              if (!store.intents().holdQuiet(dataset)) {
                throw refused("A commit to it is unresolved. Close that entry first.");
              } else if (apply) {
                store.datasets().forget(dataset);
              }
            });
    return new Upkeep.Repair(
        dataset.fullName(),
        Upkeep.Effect.CHANGED,
        apply ? "It is out of the index." : "It would leave the index.");
  }

  private static Upkeep.Repair repair(
      String name, Runnable heartbeat, Supplier<Upkeep.Repair> work) {
    heartbeat.run();
    try {
      return work.get();
    } catch (JunctionException e) {
      if (!e.refusal()) {
        throw e;
      }
      return new Upkeep.Repair(name, Upkeep.Effect.REFUSED, e.detail());
    }
  }

  private static JunctionException refused(String why) {
    return new JunctionException(ErrorCode.CONFLICT, why);
  }
}
