package io.junction.commit;

import static java.util.Objects.requireNonNullElse;

import io.junction.ledger.index.Dataset;
import io.junction.protocol.Action;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What an operation lands, all or nothing: commits to tables, or changes to the index. A new
 * table's entry in the index becomes visible with its commit, as do the edits that a transaction
 * has staged.
 */
public record ChangeSet(List<TableChange> tables, List<IndexChange> index) {
  /** Stands for the head of a table that has no snapshot. */
  public static final long NO_SNAPSHOT = -1;

  /**
   * One table's commit. The table is a staged one if the commit creates it.
   *
   * @param read the heads of main that the change was made from. They matter only for an operation
   *     that reads its target
   */
  public record TableChange(Dataset table, List<Long> read, Commit commit) {}

  /**
   * One change to the index, with the words in which the ledger shows it.
   *
   * @param datasetId null for a schema and for a new view
   * @param note what its proof should say besides, if anything
   * @param apply runs in the transaction that closes the entry, and throws to refuse
   */
  public record IndexChange(
      Action action,
      String verb,
      String name,
      @Nullable UUID datasetId,
      String note,
      Runnable apply) {}

  public ChangeSet {
    // An intent is sent again by other workers, and holds no change to the index.
    if (!tables.isEmpty() && !index.isEmpty()) {
      throw new IllegalArgumentException("A change set changes either tables or the index");
    }
  }

  public static ChangeSet of(Dataset table, List<Long> read, Commit commit) {
    return new ChangeSet(List.of(new TableChange(table, read, commit)), List.of());
  }

  public static ChangeSet of(IndexChange change) {
    return new ChangeSet(List.of(), List.of(change));
  }

  /** The head of main, as a change's reads name it. */
  public static long headOf(TableMetadata table) {
    return requireNonNullElse(Commit.headOf(table), NO_SNAPSHOT);
  }

  List<Commit> commits() {
    return tables.stream().map(TableChange::commit).toList();
  }
}
