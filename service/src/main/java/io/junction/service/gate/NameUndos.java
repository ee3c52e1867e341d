package io.junction.service.gate;

import static java.util.Objects.requireNonNull;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.engine.QueryEngine;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.IndexEdit;
import io.junction.ledger.index.IndexReversal;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.StagedChanges;
import io.junction.protocol.Action;
import io.junction.sql.facts.Name;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** The gate for what an undo does to the index. */
final class NameUndos {
  private final StagedChanges staged;
  private final IndexReversal reversal;
  private final Datasets datasets;
  private final Resolvers resolvers;
  private final Grants grants;
  private final AccessEvents accessEvents;
  private final QueryEngine engine;

  @Inject
  NameUndos(
      StagedChanges staged,
      IndexReversal reversal,
      Datasets datasets,
      Resolvers resolvers,
      Grants grants,
      AccessEvents accessEvents,
      QueryEngine engine) {
    this.staged = staged;
    this.reversal = reversal;
    this.datasets = datasets;
    this.resolvers = resolvers;
    this.grants = grants;
    this.accessEvents = accessEvents;
    this.engine = engine;
  }

  /** The edits that reverse an operation's. Each requires what its statement would. */
  List<IndexEdit> admit(Rights rights, UUID undoId, Operation op, Statement write) {
    List<IndexEdit> edits =
        op.action() == Action.RENAME
            ? List.of(renamingBack(rights, op, write))
            : IndexReversal.of(editsOf(op));
    accessEvents.atGate(rights, undoId, () -> requireForSchemas(rights, edits));
    for (IndexReversal.Effect effect : IndexReversal.effects(edits).values()) {
      Dataset now = present(effect.before().id(), effect.before().fullName());
      Rights own = effect.wasLive() ? rights : grants.rightsWith(rights.subject(), now);
      accessEvents.atGate(own, undoId, () -> require(own, now, effect));
    }
    reversal.check(edits);
    return edits;
  }

  /** The ids of the datasets that an operation created and dropped, which its undo leaves out. */
  Set<UUID> scratch(Operation op) {
    return IndexReversal.scratch(editsOf(op));
  }

  private List<IndexEdit> editsOf(Operation op) {
    return staged.edits(new Isolation(op.id(), null, null));
  }

  /** A dataset in any state, which had this name. */
  Dataset present(UUID id, String name) {
    return datasets
        .find(id)
        .orElseThrow(
            () ->
                new JunctionException(
                    ErrorCode.CONFLICT,
                    "The write cannot be undone: " + name + " has been purged."));
  }

  private static Dataset require(Rights rights, Dataset now, IndexReversal.Effect effect) {
    if (!effect.wasLive() || !effect.endsLive()) {
      rights.require(Privilege.TABLE_DROP, now);
    } else if (!effect.before().fullName().equals(effect.after().fullName())) {
      rights.requireRename(now, effect.schema());
    }
    if (effect.endsLive() && !effect.wasLive()) {
      rights.require(Privilege.TABLE_CREATE, effect.schema());
    }
    if (effect.endsLive() && !effect.before().revision().equals(effect.after().revision())) {
      rights.require(Privilege.TABLE_ALTER, now);
    }
    return now;
  }

  private static List<IndexEdit> requireForSchemas(Rights rights, List<IndexEdit> edits) {
    for (IndexEdit edit : edits) {
      if (edit instanceof IndexEdit.DropSchema drop) {
        rights.require(Privilege.TABLE_DROP, drop.schema());
      } else if (edit instanceof IndexEdit.CreateSchema create) {
        SchemaEntry schema = create.schema();
        rights.require(
            Privilege.TABLE_CREATE,
            new CatalogEntry(schema.catalogId(), schema.workspaceId(), schema.catalog()));
      }
    }
    return edits;
  }

  /** The ledger has a rename's old name, and its statement the new one. */
  private IndexEdit renamingBack(Rights rights, Operation op, Statement write) {
    if (!op.hasWorkflow() || op.datasetId() == null || write.sql() == null) {
      throw JunctionException.invalid(
          "Another engine's rename cannot be undone. Use ALTER TABLE … RENAME TO.");
    }
    Dataset table = Undos.live(datasets.find(op.datasetId()), rights, op.target());
    Resolver resolver = resolvers.of(rights.subject().workspace());
    Resolver.Path old = resolver.table(Resolver.parse(op.target()));
    Name given = engine.parse(RequestRules.textOf(StatementRequest.of(write.sql()))).renameTo();
    Resolver.Path renamed =
        resolver
            .within(old.catalog().name(), old.rest().subList(0, 1))
            .table(requireNonNull(given));
    if (!Names.same(renamed.fullName(), table.fullName())) {
      throw new JunctionException(
          ErrorCode.UNDO_CONFLICT,
          "The table has been renamed again, to " + table.fullName() + ". Undo that first.");
    }
    SchemaEntry schema =
        resolver.schemaOf(old).orElseThrow(() -> Resolver.missing("schema", old.rest().get(0)));
    return IndexReversal.renaming(table, schema, old.rest().get(1));
  }
}
