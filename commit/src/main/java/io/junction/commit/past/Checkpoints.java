package io.junction.commit.past;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.commit.Commit;
import io.junction.commit.Draft;
import io.junction.contract.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Streaming writers keep their place in the summary of their last snapshot. After a restart they
 * look for it from the head backwards, and stop at the first missing snapshot. One that does not
 * find it writes its last batch again.
 */
public final class Checkpoints {
  private static final String SPARK_QUERY = "spark.sql.streaming.queryId";
  private static final String SPARK_EPOCH = "spark.sql.streaming.epochId";
  private static final String FLINK_JOB = "flink.job-id";
  private static final String FLINK_OPERATOR = "flink.operator-id";
  private static final String FLINK_CHECKPOINT = "flink.max-committed-checkpoint-id";

  /** The key goes on with the connector's control topic and group. */
  private static final String KAFKA_OFFSETS = "kafka.connect.offsets.";

  /** In the summary of an empty snapshot that repeats a checkpoint: when its writer made it. */
  private static final String CARRIED = "junction.checkpoint-ms";

  /** Each deployment of a Flink job is a new writer, and nothing tells that an old one is gone. */
  private static final int MAX_CARRIED = 100;

  /** The entries of a summary in which one writer has its place. */
  private record Checkpoint(List<String> writer, Map<String, String> entries, long madeAt) {}

  private Checkpoints() {}

  /**
   * A commit that repeats, in empty snapshots at the head of main, the checkpoints that removing
   * these snapshots would cut off. It has no updates if there are none. It asserts the head, so it
   * cannot hide a newer checkpoint.
   */
  public static Commit carriedPast(Set<Long> leaving, TableMetadata table, FileIO io) {
    Set<List<String>> seen = new HashSet<>();
    List<Checkpoint> last = new ArrayList<>();
    Set<List<String>> cutOff = new HashSet<>();
    boolean cut = false;
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(new Draft(table, io).table())) {
      cut |= leaving.contains(snapshot.snapshotId());
      for (Checkpoint checkpoint : in(snapshot)) {
        if (seen.add(checkpoint.writer())) {
          last.add(checkpoint);
          if (cut) {
            cutOff.add(checkpoint.writer());
          }
        }
      }
    }
    last.sort(Comparator.comparingLong(Checkpoint::madeAt).reversed());
    Commit commit = Commit.to(table);
    TableMetadata after = table;
    for (Checkpoint checkpoint : last.subList(0, Math.min(MAX_CARRIED, last.size()))) {
      if (cutOff.contains(checkpoint.writer())) {
        Commit next = Commit.to(after).addingToMain(after, carrier(checkpoint, after, io));
        commit =
            commit.updates().isEmpty()
                ? next
                : commit.updating(next.updates().toArray(MetadataUpdate[]::new));
        after = next.applyTo(after);
      }
    }
    return commit;
  }

  /** Of these snapshots, which come newest first, those that are some writer's last. */
  static List<Snapshot> lastOfEachWriter(List<Snapshot> newestFirst) {
    Set<List<String>> seen = new HashSet<>();
    List<Snapshot> last = new ArrayList<>();
    for (Snapshot snapshot : newestFirst) {
      if (seen.addAll(in(snapshot).stream().map(Checkpoint::writer).toList())) {
        last.add(snapshot);
      }
    }
    return last;
  }

  static boolean isCarrier(Snapshot snapshot) {
    return snapshot.summary() != null && snapshot.summary().containsKey(CARRIED);
  }

  /** Readers of a table's changes skip a replace. */
  private static Snapshot carrier(Checkpoint checkpoint, TableMetadata table, FileIO io) {
    Snapshot empty = new Draft(table, io).table().newFastAppend().apply();
    ObjectNode json = Json.read(SnapshotParser.toJson(empty), ObjectNode.class);
    ObjectNode summary = json.withObjectProperty("summary");
    summary.put("operation", DataOperations.REPLACE).put(CARRIED, "" + checkpoint.madeAt());
    checkpoint.entries().forEach(summary::put);
    return SnapshotParser.fromJson(json.toString());
  }

  private static List<Checkpoint> in(Snapshot snapshot) {
    Map<String, String> summary = snapshot.summary() == null ? Map.of() : snapshot.summary();
    List<Checkpoint> found = new ArrayList<>();
    summary.forEach(
        (key, value) -> {
          if (key.equals(SPARK_QUERY)) {
            found.add(of(snapshot, List.of(key, value), key, SPARK_EPOCH));
          } else if (key.equals(FLINK_JOB)) {
            List<String> writer = List.of(key, value, summary.getOrDefault(FLINK_OPERATOR, ""));
            found.add(of(snapshot, writer, key, FLINK_OPERATOR, FLINK_CHECKPOINT));
          } else if (key.startsWith(KAFKA_OFFSETS)) {
            found.add(of(snapshot, List.of(key), key));
          }
        });
    return found;
  }

  private static Checkpoint of(Snapshot snapshot, List<String> writer, String... keys) {
    Map<String, String> entries = new HashMap<>(snapshot.summary());
    entries.keySet().retainAll(List.of(keys));
    String carried = snapshot.summary().getOrDefault(CARRIED, "");
    return new Checkpoint(
        writer,
        entries,
        carried.matches("[0-9]{1,18}") ? Long.parseLong(carried) : snapshot.timestampMillis());
  }
}
