package io.junction.commit.past;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Snapshot;

/**
 * Streaming writers keep their place in the summary of their last snapshot. After a restart they
 * look for it among the ancestors of the head, so that they do not write a batch twice.
 */
final class Checkpoints {
  private static final String SPARK_QUERY = "spark.sql.streaming.queryId";
  private static final String FLINK_JOB = "flink.job-id";
  private static final String FLINK_OPERATOR = "flink.operator-id";

  /** The key goes on with the connector's control topic and group. */
  private static final String KAFKA_OFFSETS = "kafka.connect.offsets.";

  private Checkpoints() {}

  /** Of these snapshots, which come newest first, those that are some writer's last. */
  static List<Snapshot> lastOfEachWriter(List<Snapshot> newestFirst) {
    Set<List<String>> seen = new HashSet<>();
    List<Snapshot> last = new ArrayList<>();
    for (Snapshot snapshot : newestFirst) {
      if (snapshot.summary() != null && seen.addAll(writersOf(snapshot.summary()))) {
        last.add(snapshot);
      }
    }
    return last;
  }

  private static List<List<String>> writersOf(Map<String, String> summary) {
    List<List<String>> writers = new ArrayList<>();
    summary.forEach(
        (key, value) -> {
          if (key.equals(SPARK_QUERY)) {
            writers.add(List.of(key, value));
          } else if (key.equals(FLINK_JOB)) {
            writers.add(List.of(key, value, summary.getOrDefault(FLINK_OPERATOR, "")));
          } else if (key.startsWith(KAFKA_OFFSETS)) {
            writers.add(List.of(key));
          }
        });
    return writers;
  }
}
