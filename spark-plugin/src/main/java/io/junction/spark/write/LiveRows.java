package io.junction.spark.write;

import io.junction.spark.table.IcebergTable;
import io.junction.spark.table.Scans;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.BatchScan;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.Option;

/** Counts the rows of data files, less those that were deleted earlier. */
public final class LiveRows {
  private LiveRows() {}

  public static long in(Table table, List<FileScanTask> files) {
    long rows = 0;
    // Delete files can overlap and match nothing. Only a deletion vector's size is exact.
    List<ScanTask> toRead = new ArrayList<>();
    for (FileScanTask file : files) {
      if (file.deletes().stream().allMatch(ContentFileUtil::isDV)) {
        rows +=
            file.file().recordCount()
                - file.deletes().stream().mapToLong(DeleteFile::recordCount).sum();
      } else {
        toRead.add(file);
      }
    }
    return toRead.isEmpty() ? rows : rows + read(table, toRead);
  }

  private static long read(Table table, List<ScanTask> files) {
    Table onlyThese =
        new IcebergTable(table) {
          @Override
          public BatchScan newBatchScan() {
            return Scans.withTasks(
                super.newBatchScan(), scan -> CloseableIterable.withNoopClose(files));
          }
        };
    return Dataset.ofRows(
            SparkSession.active(),
            DataSourceV2Relation.create(new SparkTable(onlyThese), Option.empty(), Option.empty()))
        .count();
  }
}
