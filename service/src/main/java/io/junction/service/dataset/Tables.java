package io.junction.service.dataset;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Indexes;
import io.junction.service.gate.Resolver;
import io.junction.service.gate.Resolvers;
import jakarta.inject.Inject;
import java.util.function.Consumer;

/** Finds the table that a route names. */
public final class Tables {
  private final Resolvers resolvers;
  private final AccessEvents accessEvents;
  private final Indexes indexes;

  @Inject
  public Tables(Resolvers resolvers, AccessEvents accessEvents, Indexes indexes) {
    this.indexes = indexes;
    this.resolvers = resolvers;
    this.accessEvents = accessEvents;
  }

  /** The table or view, if the caller passes the check. The decisions are recorded. */
  public Dataset checked(Rights rights, String name, Consumer<Dataset> check) {
    return checked(rights, Isolation.NONE, name, check);
  }

  private Dataset checked(Rights rights, Isolation view, String name, Consumer<Dataset> check) {
    return accessEvents.atGate(
        rights,
        null,
        () -> {
          Dataset dataset =
              resolvers
                  .of(rights.subject().workspace(), indexes.of(view))
                  .visible(rights, Resolver.parse(name));
          check.accept(dataset);
          return dataset;
        });
  }

  Dataset table(Rights rights, String name, Privilege needed) {
    return table(rights, Isolation.NONE, name, needed);
  }

  Dataset table(Rights rights, Isolation view, String name, Privilege needed) {
    Dataset table = checked(rights, view, name, dataset -> rights.require(needed, dataset));
    if (table.isView()) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED,
          table.fullName() + " is a view, and this route needs a table. Use SQL.");
    }
    return table;
  }
}
