package io.junction.service.gate;

import static java.util.Objects.requireNonNull;

import io.junction.commit.past.Past;
import io.junction.commit.past.Pasts;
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
  private final Pasts pasts;

  @Inject
  Restores(
      Resolvers resolvers,
      Grants grants,
      AccessEvents accessEvents,
      History history,
      UpstreamGateway upstream,
      Pasts pasts) {
    this.resolvers = resolvers;
    this.grants = grants;
    this.accessEvents = accessEvents;
    this.history = history;
    this.upstream = upstream;
    this.pasts = pasts;
  }

  /** Requires TABLE_WRITE_DATA. */
  public Restore admit(Subject subject, UUID statementId, Task.Restore task) {
    if ((task.snapshotId() == null) == (task.at() == null)) {
      throw JunctionException.invalid("Give either \"snapshot_id\" or \"at\", and not both.");
    }
    Rights rights = grants.rightsOf(subject);
    Dataset table = accessEvents.atGate(rights, statementId, () -> writable(rights, task.table()));
    Past past = pasts.of(table, upstream.load(table));
    long snapshotId =
        task.snapshotId() != null
            ? task.snapshotId()
            : headAt(table, past, requireNonNull(task.at()));
    if (past.find(snapshotId).isEmpty()) {
      throw new JunctionException(ErrorCode.NOT_FOUND, past.noSnapshot(table, snapshotId));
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
        new TableRestore(past, snapshotId, history.undos(table.id())));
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

  private static long headAt(Dataset table, Past past, Instant at) {
    if (at.isAfter(Instant.now().plus(CLOCK_SKEW))) {
      throw JunctionException.invalid("\"at\" is in the future: " + at + ".");
    }
    return past.headAt(at)
        .orElseThrow(() -> JunctionException.invalid(past.noHeadAt(table, at)))
        .snapshotId();
  }
}
