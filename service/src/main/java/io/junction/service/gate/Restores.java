package io.junction.service.gate;

import static java.util.Objects.requireNonNull;

import io.junction.commit.storage.Storage;
import io.junction.commit.undo.TableRestore;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Task;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.History;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.TableMetadata;

/** The gate for a restore. It finds the snapshot that is meant. */
public final class Restores {
  /** How far ahead of the worker's clock a caller's may be. */
  private static final Duration CLOCK_SKEW = Duration.ofSeconds(5);

  /** An admitted restore. */
  public record Restore(Plan plan, Dataset table, TableRestore work) {}

  private final Resolvers resolvers;
  private final Grants grants;
  private final AccessEvents accessEvents;
  private final History history;
  private final UpstreamGateway upstream;
  private final Storage storage;

  @Inject
  Restores(
      Resolvers resolvers,
      Grants grants,
      AccessEvents accessEvents,
      History history,
      UpstreamGateway upstream,
      Storage storage) {
    this.resolvers = resolvers;
    this.grants = grants;
    this.accessEvents = accessEvents;
    this.history = history;
    this.upstream = upstream;
    this.storage = storage;
  }

  /** Requires TABLE_WRITE_DATA. */
  public Restore admit(Subject subject, UUID statementId, Task.Restore task) {
    if ((task.snapshotId() == null) == (task.at() == null)) {
      throw JunctionException.invalid("Give either \"snapshot_id\" or \"at\", and not both.");
    }
    Rights rights = grants.rightsOf(subject);
    Dataset table = accessEvents.atGate(rights, statementId, () -> writable(rights, task.table()));
    TableMetadata base = upstream.load(table);
    long snapshotId =
        task.snapshotId() != null
            ? task.snapshotId()
            : headAt(table, base, requireNonNull(task.at()));
    if (base.snapshot(snapshotId) == null) {
      throw new JunctionException(
          ErrorCode.NOT_FOUND,
          "%1$s has no snapshot %2$s. It may have expired; %1$s.snapshots lists those that are left."
              .formatted(table.fullName(), snapshotId));
    }
    return new Restore(
        new Plan(
            "RESTORE",
            Action.WRITE_DATA,
            table.fullName(),
            table.id(),
            table.id(),
            false,
            List.of()),
        table,
        new TableRestore(base, storage.io(), snapshotId, history.undos(table.id())));
  }

  private Dataset writable(Rights rights, String name) {
    Dataset table =
        resolvers.of(rights.subject().workspace()).visible(rights, Resolver.parse(name));
    if (table.isView()) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED,
          table.fullName() + " is a view, and only a table can be restored.");
    }
    rights.require(Privilege.TABLE_WRITE_DATA, table);
    return table;
  }

  private static long headAt(Dataset table, TableMetadata base, Instant at) {
    if (at.isAfter(Instant.now().plus(CLOCK_SKEW))) {
      throw JunctionException.invalid("\"at\" is in the future: " + at + ".");
    }
    List<HistoryEntry> log = base.snapshotLog();
    return TableRestore.headAt(base, at)
        .orElseThrow(
            () ->
                JunctionException.invalid(
                    "%s has no snapshot from %s or before: it had not been written to yet, or those have expired.%s"
                        .formatted(
                            table.fullName(),
                            at,
                            log.isEmpty()
                                ? ""
                                : " Its oldest is from "
                                    + Instant.ofEpochMilli(log.get(0).timestampMillis())
                                    + ".")));
  }
}
