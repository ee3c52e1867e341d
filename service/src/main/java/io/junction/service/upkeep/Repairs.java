package io.junction.service.upkeep;

import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Upkeep;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.operation.Intents;
import io.junction.service.gate.Resolver;
import io.junction.service.gate.Resolvers;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.function.Supplier;

/** Adopts orphans and forgets phantoms. Both change the index only, and are safe to repeat. */
public final class Repairs {
  private final Adoptions adoptions;
  private final UpstreamGateway upstream;
  private final Database db;
  private final Workspaces workspaces;
  private final Resolvers resolvers;
  private final Datasets datasets;
  private final Intents intents;

  @Inject
  Repairs(
      Adoptions adoptions,
      UpstreamGateway upstream,
      Database db,
      Workspaces workspaces,
      Resolvers resolvers,
      Datasets datasets,
      Intents intents) {
    this.adoptions = adoptions;
    this.upstream = upstream;
    this.db = db;
    this.workspaces = workspaces;
    this.resolvers = resolvers;
    this.datasets = datasets;
    this.intents = intents;
  }

  public Upkeep.RepairReport adopt(Upkeep.AdoptRequest request, Runnable heartbeat) {
    return adoptions.adopt(resolver(request.workspace()), request, heartbeat);
  }

  public Upkeep.RepairReport forget(Upkeep.ForgetRequest request, Runnable heartbeat) {
    boolean apply = Boolean.TRUE.equals(request.apply());
    Resolver resolver = resolver(request.workspace());
    return new Upkeep.RepairReport(
        apply,
        request.tables().stream()
            .map(name -> repair(name, heartbeat, () -> forget(resolver, name, apply)))
            .toList());
  }

  private Resolver resolver(String workspace) {
    return resolvers.of(workspaces.named(workspace));
  }

  private Upkeep.Repair forget(Resolver resolver, String name, boolean apply) {
    Resolver.Path path = resolver.table(Resolver.parse(name));
    Optional<Dataset> found = resolver.dataset(path);
    if (found.isEmpty()) {
      return new Upkeep.Repair(
          path.fullName(), Upkeep.Effect.UNCHANGED, "The index has no such dataset.");
    }
    Dataset dataset = found.get();
    if (dataset.isView() || isUpstream(dataset)) {
      throw refused("It is a view, or the upstream catalog has its table. Drop it with SQL.");
    }
    db.inTransaction(
        h -> {
          if (!intents.holdQuiet(dataset)) {
            throw refused("A commit to it is unresolved. Close that entry first.");
          } else if (apply) {
            datasets.forget(dataset);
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
      return upstream.find(Upstream.nameOf(dataset)).isPresent();
    } catch (JunctionException e) {
      String advice = " Repair that, or drop the table in the upstream catalog first.";
      throw UpstreamTables.whyUnloadable(e).map(why -> refused(why + advice)).orElse(e);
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
