package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import java.util.List;
import java.util.UUID;

/**
 * What an erasure has done so far, or for a preview what it would do. It holds none of the values.
 *
 * @param stage how far it has got. The values are gone only at {@link Stage#FINISHED}
 * @param rows the rows that it deleted, which leaves out those that only old snapshots had
 * @param deletes the DELETE statements that it ran
 * @param snapshots the snapshots that it removed
 * @param refs the branches and tags that it removed
 * @param files the files that it deleted; 0 in a preview
 * @param transactions the open transactions that it rolled back
 * @param entries the ledger entries whose text it removed
 * @param results the stored queries that it deleted
 * @param histories the workflow histories that it deleted; 0 in a preview
 * @param derived what may hold copies of the rows, which it did not touch
 */
public record Receipt(
    Stage stage,
    long rows,
    List<UUID> deletes,
    long snapshots,
    List<String> refs,
    long files,
    List<UUID> transactions,
    long entries,
    long results,
    long histories,
    List<Derived> derived) {

  /** The stages of an applied erasure, in their order, after that of a preview. */
  public enum Stage implements Coded {
    /** Nothing was changed. */
    PREVIEW,
    STARTED,
    /** The table no longer shows the rows. */
    DELETED,
    /** Its current files no longer hold them. */
    REWRITTEN,
    /** No snapshot holds them. */
    TRIMMED,
    /** No file holds them. */
    CLEANED,
    /** Nor do the ledger, the stored results or the workflows' histories. */
    FINISHED,
    @JsonEnumDefaultValue
    UNRECOGNIZED
  }

  /**
   * A table that was written from the erased one, or a view that reads it, directly or through
   * others.
   *
   * @param dropped whether it is dropped, and keeps its files until it is purged
   */
  public record Derived(String name, boolean view, boolean dropped) {}
}
