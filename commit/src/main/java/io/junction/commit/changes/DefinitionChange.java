package io.junction.commit.changes;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.commit.Commit;
import io.junction.commit.Signature;
import io.junction.contract.Json;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What a commit did to its table's definition, kept in its snapshot's summary for an undo. Iceberg
 * keeps earlier schemas, partitionings and sort orders, but not when each was current.
 *
 * @param withheld the changed properties whose values are not recorded: they look secret, or are
 *     long
 */
public record DefinitionChange(
    Ids before, Ids after, Map<String, Values> properties, Set<String> withheld) {
  private static final String KEY = "junction.definition-change";
  private static final int MAX_VALUE_LENGTH = 10_000;
  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)secret|passw|token|credential|(access|api|private)[._-]?key|://[^/\\s]*@");

  /** The parts of a definition that Iceberg numbers. */
  public record Ids(int schema, int spec, int sortOrder, int formatVersion) {
    static Ids of(TableMetadata table) {
      return new Ids(
          table.currentSchemaId(),
          table.defaultSpecId(),
          table.defaultSortOrderId(),
          table.formatVersion());
    }
  }

  /** A property's values, each null where it is not set. */
  public record Values(@Nullable String before, @Nullable String after) {}

  /**
   * The commit with its change of the definition in its last snapshot. What its client wrote under
   * that key is dropped.
   */
  public static Commit recordedIn(Commit commit, TableMetadata base) {
    Snapshot last = commit.lastSnapshot().orElse(null);
    boolean onlyRows =
        commit.updates().stream()
            .allMatch(
                update ->
                    update instanceof MetadataUpdate.SetSnapshotRef
                        || (update instanceof MetadataUpdate.AddSnapshot add
                            && !add.snapshot().summary().containsKey(KEY)));
    if (last == null || onlyRows) {
      return commit;
    }
    Optional<DefinitionChange> change = between(base, commit.applyTo(base));
    return new Commit(
        commit.requirements(),
        commit.updates().stream()
            .map(
                update ->
                    update instanceof MetadataUpdate.AddSnapshot add
                        ? with(add.snapshot(), change.filter(c -> add.snapshot().equals(last)))
                        : update)
            .toList());
  }

  public static Optional<DefinitionChange> of(Snapshot snapshot) {
    return Optional.ofNullable(snapshot.summary())
        .map(summary -> summary.get(KEY))
        .map(json -> Json.read(json, DefinitionChange.class));
  }

  /** What the snapshots of a span did together. */
  public static Optional<DefinitionChange> of(Span span) {
    return span.snapshots().stream()
        .flatMap(snapshot -> of(snapshot).stream())
        .reduce(DefinitionChange::then);
  }

  /** Whether a snapshot put other columns and other rows in the table's place at once. */
  public static boolean replacesColumns(Snapshot snapshot) {
    return of(snapshot).filter(c -> c.before.schema() != c.after.schema()).isPresent()
        && !DataOperations.APPEND.equals(snapshot.operation())
        && files(snapshot, SnapshotSummary.TOTAL_DATA_FILES_PROP)
            .equals(files(snapshot, SnapshotSummary.ADDED_FILES_PROP));
  }

  private static String files(Snapshot snapshot, String key) {
    return snapshot.summary().getOrDefault(key, "0");
  }

  private DefinitionChange then(DefinitionChange next) {
    Map<String, Values> both = new TreeMap<>(properties);
    next.properties.forEach(
        (key, values) -> both.merge(key, values, (a, b) -> new Values(a.before(), b.after())));
    Set<String> hidden = new TreeSet<>(withheld);
    hidden.addAll(next.withheld);
    both.keySet().removeAll(hidden);
    both.values().removeIf(values -> Objects.equals(values.before(), values.after()));
    return new DefinitionChange(before, next.after, both, hidden);
  }

  private static Optional<DefinitionChange> between(TableMetadata before, TableMetadata after) {
    Map<String, Values> properties = new TreeMap<>();
    Set<String> withheld = new TreeSet<>();
    Set<String> keys = new HashSet<>(before.properties().keySet());
    keys.addAll(after.properties().keySet());
    for (String key : keys) {
      String was = before.properties().get(key);
      String is = after.properties().get(key);
      if (Signature.isOurs(key) || Objects.equals(was, is)) {
        continue;
      }
      boolean hidden =
          Stream.of(key, was, is)
              .filter(Objects::nonNull)
              .anyMatch(text -> text.length() > MAX_VALUE_LENGTH || SECRET.matcher(text).find());
      if (hidden) {
        withheld.add(key);
      } else {
        properties.put(key, new Values(was, is));
      }
    }
    return Ids.of(before).equals(Ids.of(after)) && properties.isEmpty() && withheld.isEmpty()
        ? Optional.empty()
        : Optional.of(new DefinitionChange(Ids.of(before), Ids.of(after), properties, withheld));
  }

  private static MetadataUpdate with(Snapshot snapshot, Optional<DefinitionChange> change) {
    ObjectNode json = Json.read(SnapshotParser.toJson(snapshot), ObjectNode.class);
    ObjectNode summary = json.withObjectProperty("summary");
    summary.remove(KEY);
    change.ifPresent(made -> summary.put(KEY, Json.write(made)));
    return new MetadataUpdate.AddSnapshot(SnapshotParser.fromJson(json.toString()));
  }
}
