package io.junction.service.gate;

import static java.util.Objects.requireNonNull;

import io.junction.commit.storage.Storage;
import io.junction.commit.undo.Reversal;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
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
import io.junction.ledger.index.Dropped;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Securable;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The gate for an undo and an undrop. Like {@link Gate}, it records its decisions. */
public final class Reversals {
  /**
   * An admitted undo.
   *
   * @param rows those that it will change; null if those of the write are not known
   */
  public record Undo(
      Plan plan, Dataset table, long snapshotId, Reversal reversal, @Nullable AffectedRows rows) {}

  /** An admitted undrop, with the schema that takes the table. */
  public record Undrop(Plan plan, Dataset table, SchemaEntry schema) {}

  private final Resolvers resolvers;
  private final Grants grants;
  private final AccessEvents accessEvents;
  private final History history;
  private final Ledger ledger;
  private final Datasets datasets;
  private final Dropped dropped;
  private final UpstreamGateway upstream;
  private final Storage storage;

  @Inject
  Reversals(
      Resolvers resolvers,
      Grants grants,
      AccessEvents accessEvents,
      History history,
      Ledger ledger,
      Datasets datasets,
      Dropped dropped,
      UpstreamGateway upstream,
      Storage storage) {
    this.resolvers = resolvers;
    this.grants = grants;
    this.accessEvents = accessEvents;
    this.history = history;
    this.ledger = ledger;
    this.datasets = datasets;
    this.dropped = dropped;
    this.upstream = upstream;
    this.storage = storage;
  }

  /** Requires access to the entry and TABLE_WRITE_DATA. */
  public Undo undo(Subject subject, UUID statementId, Task.Undo task) {
    Rights rights = grants.rightsOf(subject);
    Statement write =
        history
            .find(new Caller.Token(rights, null), task.statement())
            .orElseThrow(() -> History.notFound(task.statement()));
    Operation op = ledger.get(write.id());
    Long snapshotId = write.snapshotId();
    if (op.action() == Action.DROP_TABLE) {
      throw JunctionException.invalid("A dropped table comes back with undrop, not with undo.");
    } else if (write.outcome() != Outcome.COMMITTED) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          op.open()
              ? "The write has not ended. Wait for it, or cancel it."
              : "The write landed nothing, so there is nothing to undo.");
    } else if (op.verb().equals("SET REF")) {
      throw JunctionException.invalid(
          "Undo reverses the snapshot that a write added, and SET REF only moved a branch or tag. Undo the writes that it brought in.");
    } else if (snapshotId == null || op.action() == Action.ALTER_TABLE) {
      throw JunctionException.invalid(
          "Undo reverses changes of rows, and " + op.verb() + " made none.");
    }
    Dataset table = datasets.find(requireNonNull(op.datasetId())).orElse(null);
    if (table == null || table.state() != Dataset.Stage.LIVE || !rights.sees(table)) {
      throw new JunctionException(
          ErrorCode.UNRESOLVED_TABLE,
          "The write's table " + op.target() + " is gone. If it was dropped, undrop it first.");
    }
    require(rights, statementId, Privilege.TABLE_WRITE_DATA, table);
    AffectedRows rows = write.affectedRows();
    return new Undo(
        new Plan(
            "UNDO", Action.WRITE_DATA, table.fullName(), table.id(), table.id(), false, List.of()),
        table,
        snapshotId,
        Reversal.of(upstream.load(table), storage.io(), snapshotId, history.undos(table.id())),
        rows == null ? null : new AffectedRows(rows.deleted(), rows.updated(), rows.inserted()));
  }

  /** Requires TABLE_DROP under the grants that the table had, and TABLE_CREATE on its schema. */
  public Undrop undrop(Subject subject, UUID statementId, Task.Undrop task) {
    Resolver resolver = resolvers.of(subject.workspace());
    Resolver.Path path = resolver.table(Resolver.parse(task.table()));
    List<String> parts = path.rest();
    Optional<Dataset> latest =
        parts.size() == 2
            ? dropped.latest(path.catalog(), parts.get(0), parts.get(1))
            : Optional.empty();
    Dataset table = latest.orElseThrow(() -> noDroppedTable(path));
    Rights rights = grants.rightsWith(subject, table);
    if (!rights.sees(table)) {
      throw noDroppedTable(path);
    }
    require(rights, statementId, Privilege.TABLE_DROP, table);
    SchemaEntry schema =
        resolver
            .schemaOf(path)
            .orElseThrow(() -> Resolver.missing("schema", table.catalog() + "." + table.schema()));
    // The table's own grants cannot be revoked while it is dropped, so they alone are not enough.
    require(rights, statementId, Privilege.TABLE_CREATE, schema);
    if (resolver.dataset(path).isPresent()) {
      throw taken(table);
    }
    UUID turn = Gate.turnOfName(subject, table.fullName());
    return new Undrop(
        new Plan(
            "UNDROP TABLE", Action.UNDROP, table.fullName(), table.id(), turn, false, List.of()),
        table,
        schema);
  }

  public static JunctionException taken(Dataset dropped) {
    return new JunctionException(
        ErrorCode.CONFLICT,
        "The name " + dropped.fullName() + " is in use again. Rename what has it, then undrop.");
  }

  private static JunctionException noDroppedTable(Resolver.Path path) {
    return new JunctionException(
        ErrorCode.UNRESOLVED_TABLE,
        "There is no dropped table %s. Check the name; a table is purged once its retention has passed."
            .formatted(path.fullName()));
  }

  private void require(Rights rights, UUID statementId, Privilege privilege, Securable on) {
    accessEvents.atGate(
        rights,
        statementId,
        () -> {
          rights.require(privilege, on);
          return on;
        });
  }
}
