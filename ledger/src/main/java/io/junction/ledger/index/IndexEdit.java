package io.junction.ledger.index;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One change to the index that a transaction has staged. These are stored as JSON. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "edit")
@JsonSubTypes({
  @JsonSubTypes.Type(value = IndexEdit.CreateSchema.class, name = "create_schema"),
  @JsonSubTypes.Type(value = IndexEdit.DropSchema.class, name = "drop_schema"),
  @JsonSubTypes.Type(value = IndexEdit.CreateView.class, name = "create_view"),
  @JsonSubTypes.Type(value = IndexEdit.Change.class, name = "change")
})
public sealed interface IndexEdit {
  /** Adds a schema, or brings a dropped one back. */
  record CreateSchema(SchemaEntry schema, Map<String, String> properties) implements IndexEdit {}

  /** Drops an empty schema. */
  record DropSchema(SchemaEntry schema) implements IndexEdit {}

  /** Adds a view. */
  record CreateView(Dataset view, String metadata, String principal) implements IndexEdit {}

  /**
   * Publishes a pending table, or renames, redefines, drops or restores a dataset.
   *
   * @param viewBefore a redefined view's metadata, as is {@code viewAfter}
   */
  record Change(
      Dataset before, Dataset after, @Nullable String viewBefore, @Nullable String viewAfter)
      implements IndexEdit {
    public static Change of(Dataset before, Dataset after) {
      return new Change(before, after, null, null);
    }

    public static Change publishing(Dataset pending) {
      return of(pending, pending.at(Dataset.Stage.LIVE));
    }

    public boolean drops() {
      return after.state() == Dataset.Stage.DROPPED;
    }
  }
}
