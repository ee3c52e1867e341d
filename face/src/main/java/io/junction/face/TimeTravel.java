package io.junction.face;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.commit.past.Past;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/**
 * The plugin's request for a table with one trimmed snapshot put back. Iceberg's client sends
 * nothing with a load but the name, so the request follows that, after a character that no name
 * has.
 *
 * @param table the table's own address
 * @param value a snapshot's id, or a time in milliseconds
 */
record TimeTravel(Lookups.Address table, boolean byTime, long value) {
  private static final Pattern NAME =
      Pattern.compile("([^`]+)`(snapshot_id|at_timestamp)_(-?[0-9]{1,19})");

  static Optional<TimeTravel> in(Lookups.Address at) {
    Matcher name = NAME.matcher(at.name());
    try {
      return name.matches()
          ? Optional.of(
              new TimeTravel(
                  new Lookups.Address(at.catalog(), at.namespace(), name.group(1)),
                  name.group(2).equals("at_timestamp"),
                  Long.parseLong(name.group(3))))
          : Optional.empty();
    } catch (NumberFormatException tooLarge) {
      return Optional.empty();
    }
  }

  /** Iceberg's builder takes no old snapshot, and its JSON form does. */
  TableMetadata of(Dataset dataset, Past past) {
    Snapshot snapshot =
        (byTime ? past.headAt(Instant.ofEpochMilli(value)) : past.find(value))
            .orElseThrow(() -> outOfReach(dataset, past));
    TableMetadata present = past.metadata();
    ObjectNode json = Json.read(TableMetadataParser.toJson(present), ObjectNode.class);
    if (present.snapshot(snapshot.snapshotId()) == null) {
      json.withArrayProperty("snapshots")
          .insert(0, Json.read(SnapshotParser.toJson(snapshot), ObjectNode.class));
    }
    if (byTime) {
      // Spark picks the last entry that is not after the time, so this must be the only such one.
      ArrayNode log = json.withArrayProperty("snapshot-log");
      log.removeIf(entry -> entry.get("timestamp-ms").asLong() <= value);
      log.insertObject(0)
          .put("timestamp-ms", Math.min(value, snapshot.timestampMillis()))
          .put("snapshot-id", snapshot.snapshotId());
    }
    return TableMetadataParser.fromJson(present.metadataFileLocation(), json.toString());
  }

  private JunctionException outOfReach(Dataset dataset, Past past) {
    return JunctionException.invalid(
        byTime
            ? past.noHeadAt(dataset, Instant.ofEpochMilli(value))
            : past.noSnapshot(dataset, value));
  }
}
