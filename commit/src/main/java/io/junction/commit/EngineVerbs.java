package io.junction.commit;

import io.junction.commit.rules.StatisticsRules;
import java.util.List;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;

/** The ledger's verb for another engine's commit to one table. The face never sees its SQL. */
final class EngineVerbs {
  static final String INSERT = "INSERT";
  static final String OVERWRITE = "OVERWRITE";

  /** Not COMPACT, by which the ledger knows Junction's own upkeep. */
  static final String REWRITE = "REWRITE FILES";

  private EngineVerbs() {}

  /** Takes whether the commit was made from a {@link Replacement}. */
  static String of(Commit commit, boolean replaces) {
    List<String> verbs = commit.snapshots().stream().map(EngineVerbs::of).distinct().toList();
    if (verbs.isEmpty()) {
      return withoutSnapshot(commit);
    } else if (replaces) {
      return "REPLACE TABLE";
    }
    return verbs.size() == 1 ? verbs.get(0) : OVERWRITE;
  }

  /** Older clients call every snapshot with delete files an overwrite, so the files decide. */
  static String of(Snapshot snapshot) {
    String operation = snapshot.operation();
    boolean adds = has(snapshot, SnapshotSummary.ADDED_FILES_PROP);
    boolean removes = has(snapshot, SnapshotSummary.DELETED_FILES_PROP);
    boolean deletes = has(snapshot, SnapshotSummary.ADDED_DELETE_FILES_PROP);
    if (DataOperations.APPEND.equals(operation)) {
      return INSERT;
    } else if (DataOperations.REPLACE.equals(operation)) {
      return REWRITE;
    } else if (replacesPartitions(snapshot)) {
      return "INSERT OVERWRITE";
    } else if (!adds && (removes || deletes || DataOperations.DELETE.equals(operation))) {
      return "DELETE";
    } else if (adds && !removes) {
      return deletes ? "MERGE" : INSERT;
    }
    return OVERWRITE;
  }

  static boolean replacesPartitions(Snapshot snapshot) {
    return Boolean.parseBoolean(snapshot.summary().get(SnapshotSummary.REPLACE_PARTITIONS_PROP));
  }

  static boolean has(Snapshot snapshot, String counter) {
    return !snapshot.summary().getOrDefault(counter, "0").equals("0");
  }

  private static String withoutSnapshot(Commit commit) {
    if (!commit.updatesOf(MetadataUpdate.SetSnapshotRef.class).isEmpty()) {
      return "SET REF";
    } else if (!commit.updatesOf(MetadataUpdate.RemoveSnapshots.class).isEmpty()) {
      return "EXPIRE SNAPSHOTS";
    } else if (!commit.updatesOf(MetadataUpdate.RemoveSnapshotRef.class).isEmpty()) {
      return "DROP REF";
    }
    return commit.updates().stream().allMatch(StatisticsRules::sets) ? "ANALYZE" : "ALTER TABLE";
  }
}
