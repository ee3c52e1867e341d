package io.junction.simulation;

import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.protocol.Action;
import java.util.List;
import java.util.UUID;

/**
 * What a user wants done, once. Each of its commits carries its id, so that the checker can count
 * landings without the ledger.
 *
 * @param tables those that it changes; none for a create
 * @param transaction the one that it is a statement of, or null
 */
record Write(
    UUID id, Kind kind, String principal, List<Dataset> tables, Limit limit, UUID transaction) {
  /** The kinds of change. */
  enum Kind {
    APPEND(Action.WRITE_DATA),
    /** Makes its rows from those that it read. */
    UPDATE(Action.WRITE_DATA),
    /** An update of two tables. */
    TRANSFER(Action.WRITE_DATA),
    ALTER(Action.ALTER_TABLE),
    /** Removes all snapshots but the head. */
    EXPIRE(Action.ALTER_TABLE),
    CREATE(Action.CREATE_TABLE),
    DROP(Action.DROP_TABLE),
    /** Lands the writes that were staged in it. */
    TRANSACTION(Action.TRANSACTION);

    final Action action;

    Kind(Action action) {
      this.action = action;
    }

    boolean readsTarget() {
      return this == UPDATE || this == TRANSFER;
    }
  }

  /** Why it must not land. */
  enum Limit {
    NONE,
    DRY_RUN,
    OVER_CAP,
    /** Its principal has no grant. */
    NO_PRIVILEGE,
    /** Its engine commits to a table that the write was not admitted for. */
    WRONG_TABLE
  }

  String target() {
    return tables.isEmpty() ? "main.default." + newName() : tables.get(0).fullName();
  }

  String newName() {
    return "new_" + id;
  }

  Rights rights() {
    UUID workspace = MemoryIndex.WORKSPACE.id();
    return new Rights(
        new Subject(MemoryIndex.WORKSPACE, principal),
        limit == Limit.NO_PRIVILEGE
            ? List.of()
            : List.of(new Rights.HeldGrant(workspace, null, null, null, Role.OWNER)));
  }
}
