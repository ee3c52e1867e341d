package io.junction.spark;

import io.junction.spark.table.IcebergTable;
import io.junction.spark.table.RedefinedOperations;
import io.junction.spark.table.Redefinition;
import io.junction.spark.write.FileWrites;
import io.junction.spark.write.LiveRows;
import java.util.function.LongSupplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;

/**
 * The table of a REPLACE TABLE, while its rows are written. Iceberg would start a new history and
 * assert nothing. This is a counted overwrite of the head that was read, whose commit also holds
 * the new definition.
 */
final class ReplacedTable extends JunctionTable implements StagedTable {
  private final SparkTable redefined;
  private final RedefinedOperations operations;
  private final LongSupplier oldRows;

  private ReplacedTable(SparkTable redefined, RedefinedOperations operations, JunctionTable old) {
    super(redefined, redefined.table().schema(), null);
    this.redefined = redefined;
    this.operations = operations;
    this.oldRows = () -> LiveRows.in(old.table(), old.wholeFiles().orElseThrow());
  }

  static ReplacedTable of(JunctionTable old, TableInfo definition) {
    TableOperations real = ((HasTableOperations) old.table()).operations();
    TableMetadata base = real.current();
    var operations = new RedefinedOperations(real, base, Redefinition.of(base, definition));
    var table = new IcebergTable(new BaseTable(operations, old.table().name()));
    return new ReplacedTable(new SparkTable(table), operations, old);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return FileWrites.overwrite(redefined, info, oldRows);
  }

  /** A write has committed by now. Without AS SELECT there was none. */
  @Override
  public void commitStagedChanges() {
    if (!operations.committed()) {
      FileWrites.deleteAll(redefined, oldRows.getAsLong());
    }
  }

  /** A write that fails deletes its own files, and nothing else has left the session. */
  @Override
  public void abortStagedChanges() {}
}
