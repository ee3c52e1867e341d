package io.junction.ledger.operation;

import com.google.inject.ImplementedBy;
import io.junction.ledger.index.Dataset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/** Where the ledger's entries are stored. Only {@link Ledger} changes one. */
@ImplementedBy(PostgresOperations.class)
public interface Operations {
  /** Calls nest: one made inside a transaction joins it. */
  <T> T transaction(Supplier<T> work);

  /** Runs once the surrounding transaction has committed, and not if it rolls back. */
  void afterCommit(Runnable work);

  /** Gives other workers a moment to change an entry. */
  void pause();

  Optional<Operation> find(UUID id);

  default Operation get(UUID id) {
    return find(id).orElseThrow(() -> new IllegalStateException("No ledger entry " + id));
  }

  /**
   * The entry, which nobody else changes until the transaction ends. Lock it before any dataset.
   */
  Operation lock(UUID id);

  /** The same for several, in the order of the ids. */
  List<Operation> lockAll(List<UUID> ids);

  Operation open(Opening opening);

  /** Stores the next states of locked entries, and carries out the effects on what is stored. */
  void save(Map<UUID, Transition> transitions);

  /** Several parts are a group. */
  void addIntents(List<Intents.Part> parts);

  /**
   * The entries whose unresolved intents go upstream in one commit with this one's, itself among
   * them. None if it is in no group now.
   */
  List<Operation> groupOf(Operation op);

  /** The requests of this entry's intents, in their order. None if those were resolved since. */
  List<String> requests(Operation op);

  /** The entries with an intent, unresolved or landed, that adds this snapshot. */
  List<Operation> withSnapshot(long snapshotId);

  /** The entries with unresolved intents. */
  List<Operation> committingIn(UUID workspaceId);

  default List<Operation> committingTo(Dataset table) {
    return committingIn(table.workspaceId()).stream()
        .filter(op -> op.intentOn(table.id()).isPresent())
        .toList();
  }

  /** Whether Junction made this snapshot by itself, to compact or to void. It changed no row. */
  default boolean isUpkeep(long snapshotId) {
    return withSnapshot(snapshotId).stream().anyMatch(op -> op.driver() instanceof Driver.System);
  }

  List<Operation> openLeasesOn(Dataset table);

  /** The first commit without a lease that a lease's principal has made to its table since. */
  Optional<Operation> strayCommitSince(Operation lease);

  /** The open entries with an id above this one, in the order of their ids. */
  List<Operation> openAfter(UUID id, int limit);

  /**
   * A stamp above those of all the workspace's stored intents, and below those of all later ones.
   */
  long nextMoment(UUID workspaceId);

  /** How the intents that were stored after a moment move a table's main, if they land. */
  List<Move> movesAfter(Dataset table, long moment);

  /** How often the engine is known to have stopped under an operation. */
  int engineStops(UUID id);
}
