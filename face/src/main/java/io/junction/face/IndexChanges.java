package io.junction.face;

import io.junction.commit.ChangeSet;
import io.junction.commit.Committer;
import io.junction.commit.Stager;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Index;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.operation.Intents;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.UUID;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.jspecify.annotations.Nullable;

/** Drops, renames and other changes to the index alone. */
final class IndexChanges {
  private static final String CASCADE = "DROP SCHEMA CASCADE";

  private final Committer committer;
  private final Intents intents;

  private final Lookups lookups;
  private final Stager stager;

  @Inject
  IndexChanges(Committer committer, Intents intents, Lookups lookups, Stager stager) {
    this.stager = stager;
    this.committer = committer;
    this.intents = intents;

    this.lookups = lookups;
  }

  /** Whether this call repeats the change that the caller's operation has already made. */
  boolean repeats(Caller.Member caller, Action action, String fullName) {
    return caller instanceof Caller.Attempt attempt
        && attempt.op().action() == action
        && attempt.targets(fullName)
        && (attempt.op().committed() || stager.hasStaged(attempt));
  }

  /**
   * Runs a change under the caller's operation, or under a new one for another engine.
   *
   * @param datasetId null for a schema and for a new view
   */
  void apply(
      Caller.Member caller,
      Action action,
      String verb,
      String fullName,
      @Nullable UUID datasetId,
      Runnable change) {
    var entry = new ChangeSet.IndexChange(action, verb, fullName, datasetId, "", change);
    committer.commit(caller, ChangeSet.of(entry)).orThrow();
  }

  void drop(Caller.Member caller, Lookups.Address at, Dataset.Kind kind) {
    Action action = kind == Dataset.Kind.VIEW ? Action.DROP_VIEW : Action.DROP_TABLE;
    if (repeats(caller, action, at.fullName())) {
      return;
    }
    Dataset dataset = lookups.dataset(caller, at, kind);
    caller.rights().require(Privilege.TABLE_DROP, dataset);
    Runnable change =
        () -> {
          holdQuiet(caller, dataset);
          if (!lookups.index(caller).drop(dataset)) {
            throw Lookups.missing(at, kind);
          }
        };
    apply(caller, action, "DROP " + kind, dataset.fullName(), dataset.id(), change);
  }

  /**
   * Empties a schema as part of the change that drops it, if the caller's operation is a CASCADE.
   * Iceberg's protocol has no such flag, so another engine never gets one.
   */
  void cascade(Caller.Member caller, SchemaEntry schema) {
    if (!(caller instanceof Caller.Attempt attempt) || !attempt.op().verb().equals(CASCADE)) {
      return;
    }
    Index index = lookups.index(caller);
    index.list(schema).stream()
        .sorted(Comparator.comparing(Dataset::id))
        .forEach(dataset -> holdQuiet(caller, dataset));
    // Listed again, since a table could move to another schema until it was held.
    for (Dataset dataset : index.list(schema)) {
      caller.rights().require(Privilege.TABLE_DROP, dataset);
      if (!attempt.op().targets().contains(dataset.id()) || !index.drop(dataset)) {
        throw JunctionException.invalid(
            "%s came or went after the statement was accepted, so nothing was dropped. Send it again."
                .formatted(dataset.fullName()));
      }
    }
  }

  /** A transaction does this when it lands. */
  private void holdQuiet(Caller.Member caller, Dataset dataset) {
    if (caller.isolation().transactionId() == null && !intents.holdQuiet(dataset)) {
      throw new JunctionException(
          ErrorCode.UNAVAILABLE,
          dataset.fullName() + " cannot be dropped while a commit to it is unresolved. Try again.");
    }
  }

  void rename(Exchange x, Dataset.Kind kind) {
    Caller.Member caller = x.caller();
    String catalog = x.catalog();
    RenameTableRequest request = x.body(RenameTableRequest.class);
    Lookups.Address from =
        new Lookups.Address(catalog, request.source().namespace(), request.source().name());
    if (repeats(caller, Action.RENAME, from.fullName())) {
      return;
    }
    Dataset dataset = lookups.dataset(caller, from, kind);
    Lookups.Address to =
        new Lookups.Address(catalog, destination(request, catalog), request.destination().name());
    SchemaEntry schema = lookups.schema(caller, catalog, to.namespace());
    caller.rights().requireRename(dataset, schema);
    try {
      Runnable change =
          () -> {
            if (!lookups.index(caller).rename(dataset, schema, to.name())) {
              throw Lookups.missing(from, kind);
            }
          };
      apply(caller, Action.RENAME, "RENAME " + kind, dataset.fullName(), dataset.id(), change);
    } catch (Index.NameTaken e) {
      throw new AlreadyExistsException(
          "Cannot rename %s to %s.%s. %s already exists",
          request.source(), to.namespace(), to.name(), lookups.holder(caller, to));
    }
  }

  /** A client may send the new name as it was written, with or without its schema and catalog. */
  private static Namespace destination(RenameTableRequest request, String catalog) {
    Namespace given = request.destination().namespace();
    if (given.isEmpty()) {
      return request.source().namespace();
    }
    return given.length() == 2 && Names.same(given.level(0), catalog)
        ? Namespace.of(given.level(1))
        : given;
  }
}
