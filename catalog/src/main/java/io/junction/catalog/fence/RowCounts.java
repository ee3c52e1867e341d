package io.junction.catalog.fence;

import io.junction.contract.AffectedRows;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/** The exact row counts that a snapshot's summary gives. */
public final class RowCounts {
  private static final String MERGE = "spark.merge-into.num-target-rows-";

  private RowCounts() {}

  /** Null where the summary counts rewritten files and not changed rows. */
  static @Nullable AffectedRows of(String verb, Snapshot snapshot) {
    Map<String, String> summary = snapshot.summary();
    return switch (verb) {
      case "INSERT", "CREATE TABLE AS SELECT" ->
          new AffectedRows(count(summary, SnapshotSummary.ADDED_RECORDS_PROP), 0, 0);
      case "MERGE" ->
          Stream.of("inserted", "updated", "deleted")
                  .allMatch(kind -> summary.containsKey(MERGE + kind))
              ? new AffectedRows(
                  count(summary, MERGE + "inserted"),
                  count(summary, MERGE + "updated"),
                  count(summary, MERGE + "deleted"))
              : null;
      default -> null;
    };
  }

  /**
   * Whether a rewrite of files holds more rows than the files it replaces (apache/iceberg#18004).
   */
  public static boolean addsRows(Snapshot snapshot) {
    Map<String, String> summary = snapshot.summary();
    return count(summary, SnapshotSummary.ADDED_RECORDS_PROP)
        > count(summary, SnapshotSummary.DELETED_RECORDS_PROP)
            + count(summary, SnapshotSummary.ADDED_POS_DELETES_PROP);
  }

  private static long count(Map<String, String> summary, String key) {
    return PropertyUtil.propertyAsLong(summary, key, 0);
  }
}
