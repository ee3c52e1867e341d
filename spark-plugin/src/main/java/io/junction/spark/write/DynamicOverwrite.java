package io.junction.spark.write;

import io.junction.spark.Refusal;
import io.junction.spark.table.IcebergTable;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.BaseOverwriteFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.util.StructLikeSet;

/**
 * A table in which overwriting everything replaces only the partitions that get rows. Iceberg's own
 * form does not count the rows that go, and keeps those that an earlier partitioning holds.
 */
final class DynamicOverwrite extends IcebergTable {
  private static final long serialVersionUID = 1;

  private final transient Supplier<List<FileScanTask>> allFiles;

  DynamicOverwrite(Table table, Supplier<List<FileScanTask>> allFiles) {
    super(table);
    this.allFiles = allFiles;
  }

  @Override
  public OverwriteFiles newOverwrite() {
    return new Commit(this, allFiles.get());
  }

  private static final class Commit extends BaseOverwriteFiles {
    private final Table table;
    private final PartitionSpec spec;
    private final List<FileScanTask> files;
    private final StructLikeSet partitions;
    private long inserted;

    Commit(DynamicOverwrite table, List<FileScanTask> files) {
      super(table.name(), table.operations());
      this.table = table;
      this.spec = table.spec();
      this.files = files;
      this.partitions = StructLikeSet.create(spec.partitionType());
    }

    @Override
    public OverwriteFiles overwriteByRowFilter(Expression everything) {
      return this;
    }

    @Override
    public OverwriteFiles addFile(DataFile file) {
      partitions.add(file.partition());
      inserted += file.recordCount();
      return super.addFile(file);
    }

    @Override
    public void commit() {
      if (inserted == 0) {
        return;
      }
      List<FileScanTask> replaced = files.stream().filter(this::isReplaced).toList();
      replaced.forEach(file -> deleteFile(file.file()));
      new WriteCounts(inserted, 0, 0, LiveRows.in(table, replaced)).summary().forEach(this::set);
      super.commit();
    }

    private boolean isReplaced(FileScanTask task) {
      if (spec.isUnpartitioned()) {
        return true;
      } else if (task.file().specId() != spec.specId()) {
        throw new Refusal(
            "55000",
            "The table has files of an earlier partitioning, whose rows a dynamic overwrite cannot tell apart. Use INSERT INTO … REPLACE WHERE, or write the table anew once with a static INSERT OVERWRITE.");
      }
      return partitions.contains(task.file().partition());
    }
  }
}
