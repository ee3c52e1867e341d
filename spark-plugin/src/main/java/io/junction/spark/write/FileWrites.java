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
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;

/**
 * The writes that add and drop whole files. Files are dropped by name or all at once, and never by
 * a filter, which Iceberg would judge by its own rules.
 */
public final class FileWrites {
  private FileWrites() {}

  /** An append or, once told to truncate, an overwrite of the given files. */
  public static WriteBuilder builder(
      SparkTable table, LogicalWriteInfo info, Supplier<List<FileScanTask>> overwritten) {
    WriteBuilder iceberg = table.newWriteBuilder(info);
    return new SupportsTruncate() {
      @Override
      public Write build() {
        return new CountedWrite(iceberg.build(), table.table(), info, () -> 0);
      }

      @Override
      public WriteBuilder truncate() {
        return new WriteBuilder() {
          @Override
          public Write build() {
            Write write = ((SupportsTruncate) iceberg).truncate().build();
            LongSupplier replacedRows = () -> LiveRows.in(table.table(), overwritten.get());
            return new CountedWrite(write, table.table(), info, replacedRows);
          }
        };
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

  /** With {@code all}, the files are the whole table, and its delete files are dropped too. */
  public static void delete(SparkTable table, List<FileScanTask> files, boolean all) {
    DeleteFiles delete = table.table().newDelete();
    if (all) {
      delete.deleteFromRowFilter(Expressions.alwaysTrue());
    } else {
      files.forEach(file -> delete.deleteFile(file.file()));
      delete.validateFilesExist();
    }
    if (table.branch() != null) {
      delete.toBranch(table.branch());
    }
    WriteCounts.removed(LiveRows.in(table.table(), files)).summary().forEach(delete::set);
    delete.commit();
  }
}
