package io.junction.spark.write;

import java.io.Serializable;
import java.util.Map;

/**
 * What a write did, in rows. An updated or copied row also counts as removed.
 *
 * @param copied written again unchanged, because its file was replaced
 * @param removed masked by a delete file, or in a file that the table loses
 */
record WriteCounts(long inserted, long updated, long copied, long removed) implements Serializable {
  static WriteCounts removed(long rows) {
    return new WriteCounts(0, 0, 0, rows);
  }

  WriteCounts plus(WriteCounts other) {
    return new WriteCounts(
        inserted + other.inserted,
        updated + other.updated,
        copied + other.copied,
        removed + other.removed);
  }

  /** The entries of the snapshot's summary from which the face takes the statement's counts. */
  Map<String, String> summary() {
    return Map.of(
        "junction.inserted-records", Long.toString(inserted),
        "junction.updated-records", Long.toString(updated),
        "junction.deleted-records", Long.toString(removed - updated - copied));
  }
}
