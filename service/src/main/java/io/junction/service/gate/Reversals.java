package io.junction.service.gate;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Task;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Dropped;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Securable;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The gate for an undrop. Like {@link Gate}, it records its decisions. */
public final class Reversals {
  /** An admitted undrop, with the schema that takes the table. A dropped one comes back too. */
  public record Undrop(Plan plan, Dataset table, SchemaEntry schema, boolean schemaDropped) {}

  private final Resolvers resolvers;
  private final Grants grants;
  private final AccessEvents accessEvents;
  private final Dropped dropped;

  @Inject
  Reversals(Resolvers resolvers, Grants grants, AccessEvents accessEvents, Dropped dropped) {
    this.resolvers = resolvers;
    this.grants = grants;
    this.accessEvents = accessEvents;
    this.dropped = dropped;
  }

  /**
   * Requires TABLE_DROP under the grants that the table had, and TABLE_CREATE on its schema, or on
   * its catalog if the schema has to come back.
   */
  public Undrop undrop(Subject subject, UUID statementId, Task.Undrop task) {
    Resolver resolver = resolvers.of(subject.workspace());
    Resolver.Path path = resolver.table(Resolver.parse(task.table()));
    List<String> parts = path.rest();
    Optional<Dataset> latest =
        parts.size() == 2
            ? dropped.latest(path.catalog(), parts.get(0), parts.get(1), task.droppedBy())
            : Optional.empty();
    Dataset table = latest.orElseThrow(() -> noDroppedTable(path, task));
    Rights rights = grants.rightsWith(subject, table);
    if (!rights.sees(table)) {
      throw noDroppedTable(path, task);
    }
    require(rights, statementId, Privilege.TABLE_DROP, table);
    Optional<SchemaEntry> live = resolver.schemaOf(path);
    SchemaEntry schema =
        live.orElse(
            new SchemaEntry(
                table.schemaId(),
                table.workspaceId(),
                table.catalogId(),
                table.catalog(),
                table.schema()));
    // The table's own grants cannot be revoked while it is dropped, so they alone are not enough.
    require(
        rights, statementId, Privilege.TABLE_CREATE, live.isPresent() ? schema : path.catalog());
    if (resolver.dataset(path).isPresent()) {
      throw taken(table);
    }
    UUID turn = Gate.turnOfName(subject, table.fullName());
    return new Undrop(
        new Plan(
            "UNDROP TABLE", Action.UNDROP, table.fullName(), table.id(), turn, false, List.of()),
        table,
        schema,
        live.isEmpty());
  }

  public static JunctionException taken(Dataset dropped) {
    return new JunctionException(
        ErrorCode.CONFLICT,
        "The name " + dropped.fullName() + " is in use again. Rename what has it, then undrop.");
  }

  private static JunctionException noDroppedTable(Resolver.Path path, Task.Undrop task) {
    if (task.droppedBy() != null) {
      return new JunctionException(
          ErrorCode.UNRESOLVED_TABLE,
          "There is no dropped table %s from the DROP TABLE %s. It may be back already, or purged; look at its history."
              .formatted(path.fullName(), task.droppedBy()));
    }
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
