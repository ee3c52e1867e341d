package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.UUID;

/** A write that is not SQL text. Its request's {@code sql} only describes it. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "task")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Task.Undo.class, name = "undo"),
  @JsonSubTypes.Type(value = Task.Undrop.class, name = "undrop")
})
public sealed interface Task {
  /** Reverses the rows that an earlier write changed. */
  record Undo(UUID statement) implements Task {}

  /** Restores the table that was last dropped under this name. */
  record Undrop(String table) implements Task {}
}
