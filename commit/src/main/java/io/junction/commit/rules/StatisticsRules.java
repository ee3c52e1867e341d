package io.junction.commit.rules;

import io.junction.commit.Commit;
import io.junction.commit.storage.TableDirectories;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import java.util.regex.Pattern;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/**
 * Keeps another engine from naming any other file as statistics. Clean keeps that file for as long
 * as the table names it, and an engine's expiry deletes it with its snapshot.
 */
public final class StatisticsRules {
  private static final Pattern OF_TABLE = Pattern.compile("[\\w-][\\w.-]*\\.(stats|puffin)");
  private static final Pattern OF_PARTITIONS =
      Pattern.compile("partition-stats-[\\w-]+\\.(parquet|avro|orc)");

  private final ManifestRules files;
  private final FileIO io;
  private final TableMetadata after;

  private StatisticsRules(ManifestRules files, FileIO io, TableMetadata after) {
    this.files = files;
    this.io = io;
    this.after = after;
  }

  public static boolean sets(MetadataUpdate update) {
    return update instanceof MetadataUpdate.SetStatistics
        || update instanceof MetadataUpdate.SetPartitionStatistics;
  }

  /** Takes the table as the commit leaves it. */
  public static void check(
      Datasets index, FileIO io, Dataset table, Commit commit, TableMetadata after) {
    var rules =
        new StatisticsRules(new ManifestRules(index, io, table, after, file -> false), io, after);
    commit.updatesOf(MetadataUpdate.SetStatistics.class).stream()
        .map(MetadataUpdate.SetStatistics::statisticsFile)
        .forEach(file -> rules.check(file.snapshotId(), file.path(), OF_TABLE));
    commit.updatesOf(MetadataUpdate.SetPartitionStatistics.class).stream()
        .map(MetadataUpdate.SetPartitionStatistics::partitionStatisticsFile)
        .forEach(file -> rules.check(file.snapshotId(), file.path(), OF_PARTITIONS));
  }

  /**
   * For a table that is being erased. Engines merge new statistics with the last ones, which hold
   * traces of the erased values. The rows of a commit still land.
   */
  public static Commit leftOutOf(Commit commit, Dataset table) {
    if (commit.snapshots().isEmpty()) {
      throw JunctionException.invalid(
          table.fullName() + " takes no statistics during its erasure. Compute them afterwards.");
    }
    return new Commit(
        commit.requirements(), commit.updates().stream().filter(update -> !sets(update)).toList());
  }

  private void check(long snapshotId, String path, Pattern name) {
    String directory = TableDirectories.ofMetadata(after) + "/";
    if (!path.startsWith(directory)
        || !name.matcher(path.substring(directory.length())).matches()
        || !files.inside(path)) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED,
          "Statistics must be a file of their own in the table's metadata directory, named *.stats or *.puffin, or partition-stats-* for those of partitions.");
    } else if (after.snapshot(snapshotId) == null) {
      throw JunctionException.invalid(
          "The statistics are for snapshot %s, which the table does not have."
              .formatted(snapshotId));
    } else if (!io.newInputFile(path).exists()) {
      throw JunctionException.invalid("The statistics file is not in storage. Write it first.");
    }
  }
}
