package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A write that is not one statement of SQL. Except in a script, its request's {@code sql} only
 * describes it.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "task")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Task.Script.class, name = "script"),
  @JsonSubTypes.Type(value = Task.Begin.class, name = "begin"),
  @JsonSubTypes.Type(value = Task.Undo.class, name = "undo"),
  @JsonSubTypes.Type(value = Task.Undrop.class, name = "undrop"),
  @JsonSubTypes.Type(value = Task.Restore.class, name = "restore"),
  @JsonSubTypes.Type(value = Task.Maintain.class, name = "maintain"),
  @JsonSubTypes.Type(value = Task.Erase.class, name = "erase"),
  @JsonSubTypes.Type(value = Task.Load.class, name = "load")
})
public sealed interface Task {
  /** The digest of the file that it writes, if it has one. */
  default @Nullable String sha256() {
    return null;
  }

  /** The write that it takes back, if it names one. */
  default @Nullable UUID reverses() {
    return null;
  }

  /** Where its rows came from. */
  default Origin origin() {
    return Origin.NONE;
  }

  /** Runs the request's statements as one transaction. */
  record Script() implements Task {}

  /** Opens a transaction, which lasts until it is committed or rolled back. */
  record Begin(@Nullable String name) implements Task {}

  /** Reverses an earlier write. */
  record Undo(UUID statement) implements Task {
    @Override
    public UUID reverses() {
      return statement;
    }
  }

  /**
   * Restores a table that was dropped under this name.
   *
   * @param droppedBy the DROP TABLE whose table is meant; null for the last. A null is not written,
   *     so that the hashes of stored requests stay valid
   */
  record Undrop(String table, @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable UUID droppedBy)
      implements Task {
    @Override
    public @Nullable UUID reverses() {
      return droppedBy;
    }
  }

  /** Puts a table's rows back as they were, either in a snapshot or at a time. */
  record Restore(
      String table,
      @JsonFormat(shape = JsonFormat.Shape.STRING) @Nullable Long snapshotId,
      @Nullable Instant at)
      implements Task {}

  /** Runs tasks of upkeep on a table now. */
  record Maintain(String table, List<MaintenanceTask> tasks) implements Task {}

  /**
   * Deletes the rows that match a condition, and forgets their values. The condition and its
   * parameters are staged under the operation's id, so that no workflow history holds them. Their
   * digest stands for them when two requests are compared.
   *
   * @param apply false for a preview
   */
  record Erase(String table, String sha256, boolean apply) implements Task {}

  /**
   * Writes the rows of a file, which are staged under the operation's id. Its digest stands for the
   * file when two requests are compared.
   *
   * @param key the columns that an upsert matches by; empty for the table's key
   */
  record Load(
      String table, LoadMode mode, List<String> key, FileOptions file, String sha256, Origin origin)
      implements Task {}
}
