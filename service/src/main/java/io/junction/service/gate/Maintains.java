package io.junction.service.gate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.MaintenanceTask;
import io.junction.contract.Statement;
import io.junction.contract.Task;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.maintenance.Policies;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;

/** The gate for upkeep on demand. */
public final class Maintains {
  /** An admitted maintain. */
  public record Maintain(Plan plan, Dataset table) {}

  private final Resolvers resolvers;
  private final Grants grants;
  private final AccessEvents accessEvents;
  private final Policies policies;

  @Inject
  Maintains(Resolvers resolvers, Grants grants, AccessEvents accessEvents, Policies policies) {
    this.resolvers = resolvers;
    this.grants = grants;
    this.accessEvents = accessEvents;
    this.policies = policies;
  }

  /**
   * Requires TABLE_WRITE_DATA. A writer may only hasten what the schedule would do, so anything
   * else also takes an owner.
   */
  public Maintain admit(Subject subject, UUID statementId, Task.Maintain task) {
    if (task.tasks().isEmpty() || !MaintenanceTask.all().containsAll(task.tasks())) {
      throw JunctionException.invalid("\"tasks\" lists any of compact, trim and clean.");
    }
    Rights rights = grants.rightsOf(subject);
    Dataset table = accessEvents.atGate(rights, statementId, () -> authorize(rights, task));
    // A workspace's maintains queue on each other, which bounds their share. No write queues there.
    UUID turn = UUID.nameUUIDFromBytes(("maintain " + subject.workspace().id()).getBytes(UTF_8));
    return new Maintain(
        new Plan(
            Statement.MAINTAIN,
            Action.MAINTAIN,
            table.fullName(),
            table.id(),
            turn,
            false,
            warnings(table, task)),
        table);
  }

  private Dataset authorize(Rights rights, Task.Maintain task) {
    Dataset table =
        resolvers.of(rights.subject().workspace()).visible(rights, Resolver.parse(task.table()));
    if (table.isView()) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED,
          table.fullName() + " is a view, and only a table has files to maintain.");
    }
    rights.require(Privilege.TABLE_WRITE_DATA, table);
    boolean keepsAll = policies.of(table).retention() == null;
    List<MaintenanceTask> scheduled = policies.scheduled(table);
    for (MaintenanceTask one : task.tasks()) {
      boolean idle = keepsAll && one != MaintenanceTask.COMPACT;
      if (!idle && !scheduled.contains(one) && !rights.owns(table)) {
        throw new JunctionException(
            ErrorCode.NOT_AUTHORIZED,
            "Maintenance is off for %s, so only an owner may %s it. Ask an owner to do this."
                .formatted(table.fullName(), one.code()));
      }
    }
    return table;
  }

  private List<String> warnings(Dataset table, Task.Maintain task) {
    return policies.of(table).retention() == null
            && !task.tasks().equals(List.of(MaintenanceTask.COMPACT))
        ? List.of(
            table.fullName()
                + " has no retention, so trim and clean keep everything. An owner can set one.")
        : List.of();
  }
}
