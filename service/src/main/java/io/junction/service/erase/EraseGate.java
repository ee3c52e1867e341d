package io.junction.service.erase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Task;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import io.junction.service.gate.Resolver;
import io.junction.service.gate.Resolvers;
import io.junction.service.maintenance.Clean;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/** The gate for an erasure, which takes an owner of the table. */
public final class EraseGate {
  private final Resolvers resolvers;
  private final Datasets datasets;
  private final Grants grants;
  private final AccessEvents accessEvents;
  private final Clean clean;

  @Inject
  EraseGate(
      Resolvers resolvers,
      Datasets datasets,
      Grants grants,
      AccessEvents accessEvents,
      Clean clean) {
    this.resolvers = resolvers;
    this.datasets = datasets;
    this.grants = grants;
    this.accessEvents = accessEvents;
    this.clean = clean;
  }

  /**
   * A table's erasures queue behind each other, and not on the table, whose turn their own DELETE
   * needs.
   */
  public Plan admit(Subject subject, UUID id, Task.Erase task) {
    Rights rights = grants.rightsOf(subject);
    Dataset table =
        accessEvents.atGate(
            rights,
            id,
            () ->
                erasable(
                    rights,
                    resolvers.of(subject.workspace()).visible(rights, Resolver.parse(task.table())),
                    () -> true));
    UUID turn = task.apply() ? UUID.nameUUIDFromBytes(("erase/" + table.id()).getBytes(UTF_8)) : id;
    return new Plan("ERASE", Action.ERASE, table.fullName(), table.id(), turn, false, List.of());
  }

  /** Decides again for an attempt. The erasure follows its table through a rename. */
  Dataset readmit(Erasure.Attempt attempt) {
    Rights rights = grants.rightsOf(attempt.subject());
    Dataset table = live(requireNonNull(attempt.op().datasetId()));
    return accessEvents.atGate(
        rights, attempt.op().id(), () -> erasable(rights, table, attempt.wanted()));
  }

  Dataset live(UUID tableId) {
    return datasets
        .find(tableId)
        .filter(table -> table.state() == Dataset.Stage.LIVE)
        .orElseThrow(
            () ->
                new JunctionException(
                    ErrorCode.UNRESOLVED_TABLE, "The table was dropped. Undrop it first."));
  }

  private Dataset erasable(Rights rights, Dataset table, BooleanSupplier wanted) {
    if (table.isView()) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED,
          table.fullName() + " is a view. Erase the rows from the tables that it reads.");
    }
    rights.requireOwner(table);
    rights.require(Privilege.TABLE_WRITE_DATA, table);
    clean
        .refusal(table, wanted)
        .ifPresent(
            why -> {
              throw new JunctionException(
                  ErrorCode.CONFLICT,
                  "Junction may not delete the files of %s, so it cannot erase from it: %s."
                      .formatted(table.fullName(), why));
            });
    return table;
  }
}
