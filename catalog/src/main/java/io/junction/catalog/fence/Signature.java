package io.junction.catalog.fence;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.Json;
import io.junction.ledger.operation.Operation;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;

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
