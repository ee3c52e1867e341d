package io.junction.service.upkeep;

import io.junction.commit.Lake;
import io.junction.commit.upstream.Upstream;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Upkeep;
import io.junction.ledger.Store;
import io.junction.ledger.index.Dataset;
import io.junction.service.gate.Resolver;
import io.junction.service.gate.Resolvers;
import java.util.Optional;
import java.util.function.Supplier;

/** Adopts orphans and forgets phantoms. Both change the index only, and are safe to repeat. */
public final class Repairs {
  private final Lake lake;
  private final Store store;

  public Repairs(Lake lake) {
    this.lake = lake;
    this.store = lake.store();
  }

  public Upkeep.RepairReport adopt(Upkeep.AdoptRequest request, Runnable heartbeat) {
    return new Adoptions(lake, request, heartbeat).run();
  }

  public Upkeep.RepairReport forget(Upkeep.ForgetRequest request, Runnable heartbeat) {
    boolean apply = Boolean.TRUE.equals(request.apply());
    Resolver resolver =
        new Resolvers(store.schemas(), store.datasets())
            .of(store.workspaces().named(request.workspace()));
    return new Upkeep.RepairReport(
        apply,
        request.tables().stream()
            .map(name -> repair(name, heartbeat, () -> forget(resolver, name, apply)))
            .toList());
  }

  private Upkeep.Repair forget(Resolver resolver, String name, boolean apply) {
    Resolver.Path place = resolver.table(Resolver.parse(name));
    Optional<Dataset> found = resolver.dataset(place);
    if (found.isEmpty()) {
      return new Upkeep.Repair(
          place.fullName(), Upkeep.Effect.UNCHANGED, "The index has no such dataset.");
    }
    Dataset dataset = found.get();
    if (dataset.isView() || isUpstream(dataset)) {
      throw refused("It is a view, or the upstream catalog has its table. Drop it with SQL.");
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

  /** Files that are missing may only be unmounted, and forgetting would lose the table's grants. */
  private boolean isUpstream(Dataset dataset) {
    try {
      return lake.upstream().find(Upstream.nameOf(dataset)).isPresent();
    } catch (JunctionException e) {
      throw UpstreamTables.whyUnloadable(e)
          .map(
              why ->
                  refused(why + " Repair that, or drop the table in the upstream catalog first."))
          .orElse(e);
    }
  }

  static Upkeep.Repair repair(String name, Runnable heartbeat, Supplier<Upkeep.Repair> work) {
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

  static JunctionException refused(String why) {
    return new JunctionException(ErrorCode.CONFLICT, why);
  }
}
