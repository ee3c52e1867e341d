package io.junction.service.gate;

import static java.util.Objects.requireNonNull;

import io.junction.commit.past.Past;
import io.junction.commit.past.Pasts;
import io.junction.commit.undo.TableUndo;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.contract.Task;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.IndexEdit;
import io.junction.ledger.index.IndexReversal;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Intent;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** The gate for an undo. Like {@link Gate}, it records its decisions. */
public final class Undos {
  /** An admitted undo: what it commits to each table, and what it does to the index. */
  public record Undo(Plan plan, Map<Dataset, TableUndo> tables, List<IndexEdit> edits) {}

  private final Grants grants;
  private final AccessEvents accessEvents;
  private final History history;
  private final Ledger ledger;
  private final Datasets datasets;
  private final NameUndos names;
  private final UpstreamGateway upstream;
  private final Pasts pasts;

  @Inject
  Undos(
      Grants grants,
      AccessEvents accessEvents,
      History history,
      Ledger ledger,
      Datasets datasets,
      NameUndos names,
      UpstreamGateway upstream,
      Pasts pasts) {
    this.grants = grants;
    this.accessEvents = accessEvents;
    this.history = history;
    this.ledger = ledger;
    this.datasets = datasets;
    this.names = names;
    this.upstream = upstream;
    this.pasts = pasts;
  }

  /** Requires access to the entry, TABLE_WRITE_DATA for rows, and TABLE_ALTER for a definition. */
  public Undo admit(Subject subject, UUID id, Task.Undo task) {
    Rights rights = grants.rightsOf(subject);
    Statement write =
        history
            .find(new Caller.Token(rights, null), task.statement())
            .orElseThrow(() -> History.notFound(task.statement()));
    Operation op = ledger.get(write.id());
    if (op.inTransaction()) {
      throw JunctionException.invalid(
          "This is a statement of the transaction %s, which is undone or rolled back only as a whole."
              .formatted(op.transactionId()));
    } else if (WrittenTables.isUpkeep(op)) {
      throw JunctionException.invalid(
          "%s is upkeep, which changes no row, so there is nothing to undo.".formatted(op.verb()));
    } else if (op.action() == Action.DROP_TABLE) {
      throw JunctionException.invalid("A dropped table comes back with undrop, not with undo.");
    } else if (!op.committed()) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          op.open()
              ? "The write has not ended. Wait for it, or cancel it."
              : "The write landed nothing, so there is nothing to undo.");
    } else if (op.verb().equals("SET REF")) {
      throw JunctionException.invalid(
          "Undo reverses the snapshot that a write added, and SET REF only moved a branch or tag. Undo the writes that it brought in.");
    } else if (op.editsIndex() || op.action() == Action.RENAME || op.intents().size() > 1) {
      return ofWhole(rights, id, op, write);
    }
    return ofTable(rights, id, op, write);
  }

  /** A write's table, which had this name then. */
  static Dataset live(Optional<Dataset> table, Rights rights, String name) {
    return table
        .filter(found -> found.state() == Dataset.Stage.LIVE && rights.sees(found))
        .orElseThrow(
            () ->
                new JunctionException(
                    ErrorCode.UNRESOLVED_TABLE,
                    "The write's table " + name + " is gone. If it was dropped, undrop it first."));
  }

  private Undo ofTable(Rights rights, UUID id, Operation op, Statement write) {
    if (write.snapshotId() == null) {
      throw noSnapshot(op);
    }
    Dataset table = live(datasets.find(requireNonNull(op.datasetId())), rights, op.target());
    boolean alter = op.action() == Action.ALTER_TABLE;
    TableUndo work = work(rights, id, table, write.snapshotId(), write.affectedRows(), alter);
    if (alter && !work.recordsDefinition()) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "The ALTER cannot be undone: it changed nothing, or an earlier release ran it and did not record the definition. Use ALTER TABLE.");
    } else if (alter && !work.changesDefinition() && !work.warnings().isEmpty()) {
      throw new JunctionException(
          ErrorCode.CONFLICT, "The ALTER cannot be undone. " + String.join(" ", work.warnings()));
    }
    Action action = alter ? Action.ALTER_TABLE : Action.WRITE_DATA;
    return new Undo(
        new Plan(
            Statement.UNDO,
            action,
            table.fullName(),
            table.id(),
            table.id(),
            false,
            work.warnings()),
        Map.of(table, work),
        List.of());
  }

  /** Of a transaction, a rename, another engine's commit to several tables, or such an undo. */
  private Undo ofWhole(Rights rights, UUID id, Operation op, Statement write) {
    if (write.undoneBy() != null) {
      throw new JunctionException(
          ErrorCode.UNDO_CONFLICT, "The write is undone already, by " + write.undoneBy() + ".");
    }
    List<IndexEdit> edits = names.admit(rights, id, op, write);
    Map<UUID, IndexReversal.Effect> effects = IndexReversal.effects(edits);
    effects.values().stream()
        .filter(effect -> effect.wasLive() && !effect.endsLive() && !effect.before().isView())
        .forEach(effect -> requireUnwritten(effect.before(), op, write));
    Map<Dataset, TableUndo> tables = new LinkedHashMap<>();
    List<String> warnings = new ArrayList<>();
    Set<UUID> scratch = names.scratch(op);
    for (Intent intent : op.intents()) {
      IndexReversal.Effect effect = effects.get(intent.datasetId());
      // A table that goes keeps its rows, for an undrop.
      if ((effect != null && !effect.endsLive()) || scratch.contains(intent.datasetId())) {
        continue;
      }
      long last = Optional.ofNullable(intent.snapshotId()).orElseThrow(() -> noSnapshot(op));
      Dataset table = names.present(intent.datasetId(), "one of its tables");
      boolean comesBack = effect != null && !effect.wasLive();
      Rights own = comesBack ? grants.rightsWith(rights.subject(), table) : rights;
      if (!comesBack) {
        live(Optional.of(table), rights, table.fullName());
      }
      TableUndo work = inTable(table, () -> work(own, id, table, last, intent.rows(), false));
      tables.put(table, work);
      work.warnings().forEach(warning -> warnings.add(table.fullName() + ": " + warning));
    }
    if (tables.size() > 1 && !upstream.commitsAtomically()) {
      throw JunctionException.invalid(
          "The upstream catalog is not declared atomic, so an undo can change only one table. Restore each, or ask an operator about JUNCTION_UPSTREAM_ATOMIC.");
    }
    List<Plan.Target> turns =
        Stream.concat(tables.keySet().stream().map(Dataset::id), effects.keySet().stream())
            .map(dataset -> new Plan.Target(dataset, dataset, false))
            .toList();
    Plan plan =
        new Plan(Statement.UNDO, Action.WRITE_DATA, "", null, UUID.randomUUID(), false, warnings);
    return new Undo(plan.withOthers(turns), tables, edits);
  }

  /** Puts the table's name before a conflict that the work on it meets. */
  public static <T> T inTable(Dataset table, Supplier<T> work) {
    try {
      return work.get();
    } catch (JunctionException e) {
      throw e.code() == ErrorCode.UNDO_CONFLICT || e.code() == ErrorCode.CONFLICT
          ? new JunctionException(e.code(), table.fullName() + ": " + e.detail(), e)
          : e;
    }
  }

  private TableUndo work(
      Rights rights,
      UUID id,
      Dataset table,
      long snapshotId,
      @Nullable AffectedRows rows,
      boolean alter) {
    require(rights, id, alter ? Privilege.TABLE_ALTER : Privilege.TABLE_WRITE_DATA, table);
    TableUndo work =
        new TableUndo(
            pasts.of(table, upstream.load(table)), snapshotId, rows, history.undos(table.id()));
    if (!alter && work.changesDefinition()) {
      require(rights, id, Privilege.TABLE_ALTER, table);
    }
    return work;
  }

  private void requireUnwritten(Dataset table, Operation op, Statement write) {
    Past past = pasts.of(table, upstream.load(table));
    Optional<Intent> intent = op.intentOn(table.id());
    // An undo that only brought the table back left it at the head of that time.
    Long last =
        intent.isPresent()
            ? intent.get().snapshotId()
            : past.headAt(requireNonNull(write.closedAt())).map(Snapshot::snapshotId).orElse(null);
    TableUndo.requireUnwrittenSince(past, last, history.undos(table.id()), table.fullName());
  }

  private void require(Rights rights, UUID id, Privilege privilege, Dataset table) {
    accessEvents.atGate(
        rights,
        id,
        () -> {
          rights.require(privilege, table);
          return table;
        });
  }

  private static JunctionException noSnapshot(Operation op) {
    return JunctionException.invalid(
        "Undo reverses changes of a table's rows or definition, and this %s has no snapshot that records one. Reverse it with SQL."
            .formatted(op.verb()));
  }
}
