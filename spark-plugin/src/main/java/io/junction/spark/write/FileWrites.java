package io.junction.spark.write;

import io.junction.spark.table.IcebergTable;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.iceberg.BaseOverwriteFiles;
import org.apache.iceberg.DeleteFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;

/**
 * The writes that add and drop whole files. Files are dropped by name or all at once, and never by
 * a filter, which Iceberg would judge by its own rules.
 */
public final class FileWrites {
  private FileWrites() {}

  private interface Builder extends SupportsTruncate, SupportsDynamicOverwrite {}

  /** An append or, once told so, an overwrite of the given files or of some of their partitions. */
  public static WriteBuilder builder(
      SparkTable table, LogicalWriteInfo info, Supplier<List<FileScanTask>> overwritten) {
    return new Builder() {
      @Override
      public Write build() {
        return new CountedWrite(table.newWriteBuilder(info).build(), table.table(), info, () -> 0);
      }

      @Override
      public WriteBuilder truncate() {
        return overwrite(table, info, () -> LiveRows.in(table.table(), overwritten.get()));
      }

      @Override
      public WriteBuilder overwriteDynamicPartitions() {
        Table dynamic = new DynamicOverwrite(table.table(), overwritten);
        return overwrite(SparkTable.create(dynamic, table.branch()), info, () -> 0);
      }
    };
  }

  /** An overwrite of all that the table holds, whether or not it is told to truncate. */
  public static WriteBuilder overwrite(
      SparkTable table, LogicalWriteInfo info, LongSupplier replacedRows) {
    return new SupportsTruncate() {
      @Override
      public Write build() {
        Write write = ((SupportsTruncate) table.newWriteBuilder(info)).truncate().build();
        return new CountedWrite(write, table.table(), info, replacedRows);
      }

      @Override
      public WriteBuilder truncate() {
        return this;
      }
    };
  }

  /** A table in which overwriting everything overwrites just these files. */
  public static Table overwritingOnly(Table table, List<FileScanTask> files) {
    return new IcebergTable(table) {
      @Override
      public OverwriteFiles newOverwrite() {
        return new BaseOverwriteFiles(name(), operations()) {
          @Override
          public OverwriteFiles overwriteByRowFilter(Expression everything) {
            files.forEach(file -> deleteFile(file.file()));
            return this;
          }
        };
      }
    };
  }

  /** Empties the table, and drops its delete files too. */
  public static void deleteAll(SparkTable table, long rows) {
    commit(table, table.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()), rows);
  }

  public static void delete(SparkTable table, List<FileScanTask> files) {
    DeleteFiles delete = table.table().newDelete().validateFilesExist();
    files.forEach(file -> delete.deleteFile(file.file()));
    commit(table, delete, LiveRows.in(table.table(), files));
  }

  private static void commit(SparkTable table, DeleteFiles delete, long rows) {
    if (table.branch() != null) {
      delete.toBranch(table.branch());
    }
    WriteCounts.removed(rows).summary().forEach(delete::set);
    delete.commit();
  }
}
