package io.junction.service.gate;

import io.junction.commit.PrivateViews;
import io.junction.commit.changes.Span;
import io.junction.commit.past.Past;
import io.junction.commit.past.Pasts;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Indexes;
import io.junction.ledger.operation.Intent;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Transactions;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The gate for the rows that a write changed. It finds the write's snapshots in one table. */
public final class WrittenTables {
  private static final Set<String> UPKEEP = Set.of("COMPACT", "TRIM", "CLEAN");

  /**
   * A table that has the write's snapshots.
   *
   * @param span null if the write added none to it
   */
  public record Written(UUID datasetId, Table table, @Nullable Span span) {}

  private final History history;
  private final Ledger ledger;
  private final Transactions transactions;
  private final Datasets datasets;
  private final Resolvers resolvers;
  private final Indexes indexes;
  private final AccessEvents accessEvents;
  private final PrivateViews views;
  private final Pasts pasts;

  @Inject
  WrittenTables(
      History history,
      Ledger ledger,
      Transactions transactions,
      Datasets datasets,
      Resolvers resolvers,
      Indexes indexes,
      AccessEvents accessEvents,
      PrivateViews views,
      Pasts pasts) {
    this.history = history;
    this.ledger = ledger;
    this.transactions = transactions;
    this.datasets = datasets;
    this.resolvers = resolvers;
    this.indexes = indexes;
    this.accessEvents = accessEvents;
    this.views = views;
    this.pasts = pasts;
  }

  /** Requires access to the entry and TABLE_READ_DATA. */
  public Written readable(Rights rights, UUID id, @Nullable String name) {
    Statement write =
        history.find(new Caller.Token(rights, null), id).orElseThrow(() -> History.notFound(id));
    Operation op = ledger.get(id);
    boolean staged = op.open() && op.state().takesStatements();
    if (op.inTransaction()) {
      throw JunctionException.invalid(
          "This is a statement of the transaction %s. Ask for the changes of that."
              .formatted(op.transactionId()));
    } else if (op.verb().equals("SET REF")) {
      throw JunctionException.invalid(
          "SET REF only moved a branch or tag. Ask for the writes that it brought in.");
    } else if (op.open() && !staged) {
      throw conflict("The write has not ended. Wait for it.");
    } else if (op.dryRun() || op.outcome() == Outcome.ABORTED) {
      throw conflict("The write landed nothing, so it has no changes.");
    }
    Isolation view = staged ? new Isolation(id, null, null) : Isolation.NONE;
    Dataset table = accessEvents.atGate(rights, null, () -> chosen(rights, op, view, name));
    return staged ? inOpen(id, view, table) : landed(op, write, table);
  }

  static boolean isUpkeep(Operation op) {
    return op.action() == Action.MAINTAIN || UPKEEP.contains(op.verb());
  }

  private Written landed(Operation op, Statement write, Dataset dataset) {
    Past past = load(Isolation.NONE, dataset);
    Table table = past.table();
    if (isUpkeep(op)) {
      return new Written(dataset.id(), table, null);
    }
    Long last =
        op.intentOn(dataset.id())
            .map(Intent::snapshotId)
            .orElse(dataset.id().equals(op.datasetId()) ? write.snapshotId() : null);
    return new Written(
        dataset.id(),
        table,
        last == null ? null : Span.endingIn(table, last).orElseThrow(() -> expired(past)));
  }

  /** The snapshots are read first, so that the table has them all unless the transaction ends. */
  private Written inOpen(UUID id, Isolation view, Dataset dataset) {
    List<Snapshot> snapshots = views.stagedSnapshots(id, dataset);
    Table table = load(view, dataset).table();
    if (!ledger.get(id).open()) {
      throw conflict("The transaction has just ended. Ask again.");
    }
    return new Written(dataset.id(), table, snapshots.isEmpty() ? null : new Span(snapshots));
  }

  private Past load(Isolation view, Dataset table) {
    return pasts.of(table, views.load(view, table));
  }

  private Dataset chosen(Rights rights, Operation op, Isolation view, @Nullable String name) {
    Set<UUID> changed = new HashSet<>(op.isTransaction() ? List.of() : op.targets());
    op.intents().forEach(intent -> changed.add(intent.datasetId()));
    transactions.changed(op.id()).forEach(table -> changed.add(table.datasetId()));
    if (name == null && changed.size() != 1) {
      throw JunctionException.invalid(
          changed.isEmpty()
              ? "It has changed no table."
              : "It changes " + changed.size() + " tables. Name one with \"table\".");
    }
    Dataset table =
        name != null
            ? resolvers
                .of(rights.subject().workspace(), indexes.of(view))
                .visible(rights, Resolver.parse(name))
            : only(rights, changed.iterator().next(), op, view);
    if (table.isView() || !changed.contains(table.id())) {
      throw JunctionException.invalid("It has changed no rows of " + table.fullName() + ".");
    }
    rights.require(Privilege.TABLE_READ_DATA, table);
    return table;
  }

  /** A table that an open transaction creates is not live yet. */
  private Dataset only(Rights rights, UUID id, Operation op, Isolation view) {
    return Undos.live(
        datasets
            .find(id)
            .map(
                t ->
                    view.transactionId() != null && t.state() == Dataset.Stage.PENDING
                        ? t.at(Dataset.Stage.LIVE)
                        : t),
        rights,
        op.target().isEmpty() ? id.toString() : op.target());
  }

  private static JunctionException expired(Past past) {
    return conflict(
        "The write's snapshot, or the one before it, has expired, and its changes with it. "
            + past.reach());
  }

  private static JunctionException conflict(String why) {
    return new JunctionException(ErrorCode.CONFLICT, why);
  }
}
