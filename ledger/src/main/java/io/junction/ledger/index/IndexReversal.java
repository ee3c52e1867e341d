package io.junction.ledger.index;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** The edits that take back those of a transaction. */
public final class IndexReversal {
  /**
   * What some edits do to one dataset in all.
   *
   * @param schema the one that it ends in
   */
  public record Effect(Dataset before, Dataset after, SchemaEntry schema) {
    public boolean endsLive() {
      return after.state() == Dataset.Stage.LIVE;
    }

    public boolean wasLive() {
      return before.state() == Dataset.Stage.LIVE;
    }
  }

  private final Database db;
  private final IndexEdits edits;

  @Inject
  IndexReversal(Database db, IndexEdits edits) {
    this.db = db;
    this.edits = edits;
  }

  /** What was created is dropped, and so can come back. What was dropped again is left out. */
  public static List<IndexEdit> of(List<IndexEdit> made) {
    List<IndexEdit> reversed = opposites(made);
    Set<UUID> scratch = scratch(made);
    reversed.removeIf(e -> e instanceof IndexEdit.Change c && scratch.contains(c.after().id()));
    Set<UUID> unneeded = scratchSchemas(made);
    for (IndexEdit edit : reversed) {
      if (edit instanceof IndexEdit.Change change) {
        unneeded.remove(change.after().schemaId());
      }
    }
    reversed.removeIf(
        edit ->
            (edit instanceof IndexEdit.CreateSchema c && unneeded.contains(c.schema().id()))
                || (edit instanceof IndexEdit.DropSchema d && unneeded.contains(d.schema().id())));
    return reversed;
  }

  /** The ids of the datasets that were live neither before these edits nor after them. */
  public static Set<UUID> scratch(List<IndexEdit> made) {
    return effects(opposites(made)).values().stream()
        .filter(effect -> !effect.wasLive() && !effect.endsLive())
        .map(effect -> effect.before().id())
        .collect(Collectors.toSet());
  }

  private static Set<UUID> scratchSchemas(List<IndexEdit> made) {
    Set<UUID> created = new HashSet<>();
    Set<UUID> scratch = new HashSet<>();
    for (IndexEdit edit : made) {
      if (edit instanceof IndexEdit.CreateSchema create) {
        created.add(create.schema().id());
        scratch.remove(create.schema().id());
      } else if (edit instanceof IndexEdit.DropSchema drop
          && created.contains(drop.schema().id())) {
        scratch.add(drop.schema().id());
      }
    }
    return scratch;
  }

  private static List<IndexEdit> opposites(List<IndexEdit> made) {
    List<IndexEdit> reversed = new ArrayList<>(made.stream().map(IndexReversal::opposite).toList());
    Collections.reverse(reversed);
    return reversed;
  }

  public static IndexEdit renaming(Dataset table, SchemaEntry schema, String name) {
    return IndexEdit.Change.of(table, table.with(schema, name, table.state(), table.revision()));
  }

  /** By the dataset's id. */
  public static Map<UUID, Effect> effects(List<IndexEdit> reversed) {
    Map<UUID, Effect> effects = new LinkedHashMap<>();
    for (IndexEdit edit : reversed) {
      if (edit instanceof IndexEdit.Change change) {
        effects.merge(
            change.after().id(),
            new Effect(change.before(), change.after(), change.after().schemaEntry()),
            (first, next) -> new Effect(first.before(), next.after(), next.schema()));
      }
    }
    return effects;
  }

  /** Tries the edits and takes them back. Refuses the undo if a name has changed since. */
  public void check(List<IndexEdit> reversed) {
    if (reversed.isEmpty()) {
      return;
    }
    try {
      db.inTransaction(
          h -> {
            h.savepoint("trial");
            edits.apply(reversed);
            h.rollbackToSavepoint("trial");
          });
    } catch (JunctionException e) {
      throw e.refusal()
          ? new JunctionException(
              ErrorCode.UNDO_CONFLICT,
              "Its tables, views and schemas cannot go back to their old names. " + e.detail(),
              e)
          : e;
    }
  }

  private static IndexEdit opposite(IndexEdit edit) {
    if (edit instanceof IndexEdit.CreateSchema create) {
      return new IndexEdit.DropSchema(create.schema());
    } else if (edit instanceof IndexEdit.DropSchema drop) {
      // Its row, which comes back, has kept its properties.
      return new IndexEdit.CreateSchema(drop.schema(), Map.of());
    } else if (edit instanceof IndexEdit.CreateView create) {
      return IndexEdit.Change.of(create.view(), create.view().at(Dataset.Stage.DROPPED));
    }
    IndexEdit.Change change = (IndexEdit.Change) edit;
    Dataset before = change.before();
    return new IndexEdit.Change(
        change.after(),
        before.state() == Dataset.Stage.PENDING ? before.at(Dataset.Stage.DROPPED) : before,
        change.viewAfter(),
        change.viewBefore());
  }
}
