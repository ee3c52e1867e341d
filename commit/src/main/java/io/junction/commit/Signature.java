package io.junction.commit;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.Json;
import io.junction.ledger.operation.Operation;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;

/**
 * Who made a commit, written inside the commit itself.
 *
 * @param ambiguous whether several claims could have been meant, so the id is none of theirs
 */
public record Signature(UUID operationId, String principal, boolean ambiguous) {
  public static final String PREFIX = "carbon.";
  public static final String OPERATION_ID = PREFIX + "operation-id";
  public static final String PRINCIPAL = PREFIX + "principal";
  public static final String ATTRIBUTION = PREFIX + "attribution";
  public static final String SEAL = PREFIX + "seal";
  public static final String MARK = PREFIX + "change.";

  public static Signature of(Operation op) {
    return new Signature(op.id(), op.principal(), false);
  }

  /** The operation id that a snapshot carries. */
  public static Optional<String> operationOf(Snapshot snapshot) {
    return Optional.ofNullable(snapshot.summary()).map(summary -> summary.get(OPERATION_ID));
  }

  public static boolean isOurs(String key) {
    return key.toLowerCase(Locale.ROOT).startsWith(PREFIX);
  }

  /** Signs every added snapshot, and a new table. Keys of ours that the client sent are dropped. */
  public Commit sign(Commit commit) {
    Commit signed =
        new Commit(commit.requirements(), commit.updates().stream().map(this::sign).toList());
    return commit.creates() ? signed.updating(new MetadataUpdate.SetProperties(entries())) : signed;
  }

  /**
   * Signs a commit that adds no snapshot. It sets a property that shows that it landed, and asserts
   * the head of main, so that an empty snapshot can void it. It removes earlier marks.
   *
   * @param unresolved the operations whose marks are still needed, read after the base was loaded
   */
  public Commit mark(Commit commit, TableMetadata base, Set<UUID> unresolved) {
    Set<String> spent =
        base.properties().keySet().stream()
            .filter(key -> key.startsWith(MARK))
            .filter(key -> unresolved.stream().noneMatch(id -> key.equals(MARK + id)))
            .collect(toSet());
    Commit marked =
        sign(commit)
            .assertingMain(base)
            .updating(new MetadataUpdate.SetProperties(Map.of(MARK + operationId, principal)));
    return spent.isEmpty() ? marked : marked.updating(new MetadataUpdate.RemoveProperties(spent));
  }

  static boolean isMarked(TableMetadata table, UUID operationId) {
    return table.properties().containsKey(MARK + operationId);
  }

  private MetadataUpdate sign(MetadataUpdate update) {
    if (update instanceof MetadataUpdate.AddSnapshot add) {
      // Iceberg's snapshot class is not public, and its JSON form is.
      ObjectNode json = Json.read(SnapshotParser.toJson(add.snapshot()), ObjectNode.class);
      ObjectNode summary = json.withObjectProperty("summary");
      summary.remove(
          summary.propertyStream().map(Map.Entry::getKey).filter(Signature::isOurs).toList());
      entries().forEach(summary::put);
      return new MetadataUpdate.AddSnapshot(SnapshotParser.fromJson(json.toString()));
    } else if (update instanceof MetadataUpdate.SetProperties set) {
      Map<String, String> kept = new HashMap<>(set.updated());
      kept.keySet().removeIf(Signature::isOurs);
      return new MetadataUpdate.SetProperties(kept);
    }
    return update;
  }

  private Map<String, String> entries() {
    Map<String, String> entries =
        new TreeMap<>(Map.of(OPERATION_ID, operationId.toString(), PRINCIPAL, principal));
    if (ambiguous) {
      entries.put(ATTRIBUTION, "ambiguous");
    }
    return entries;
  }
}
