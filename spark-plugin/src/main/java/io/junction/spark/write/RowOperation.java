package io.junction.spark.write;

import io.junction.spark.filter.SafeScan;
import io.junction.spark.filter.SafeScanBuilder;
import io.junction.spark.filter.Widening;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.source.SparkMetadataColumn;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriteBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.connector.write.SupportsDelta;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** Iceberg's DELETE, UPDATE or MERGE, with a safe scan and a counted write. */
public abstract class RowOperation implements RowLevelOperation {
  /**
   * Iceberg's {@code _spec_id}, declared so that Spark sets it to NULL in a row that it updates.
   * That tells such a row from one that is only copied. Copy-on-write has no other use for it.
   */
  public static final SparkMetadataColumn MARKER =
      SparkMetadataColumn.builder()
          .name(MetadataColumns.SPEC_ID.name())
          .dataType(DataTypes.IntegerType)
          .withNullability(true)
          .preserveOnUpdate(false)
          .build();

  final RowLevelOperation iceberg;
  final Table table;

  private RowOperation(RowLevelOperation iceberg, Table table) {
    this.iceberg = iceberg;
    this.table = table;
  }

  public static RowOperation of(RowLevelOperation iceberg, Table table) {
    return iceberg instanceof SupportsDelta
        ? new MergeOnRead(iceberg, table)
        : new CopyOnWrite(iceberg, table);
  }

  abstract long replacedRows();

  void scanned(Scan scan) {}

  @Override
  public Command command() {
    return iceberg.command();
  }

  @Override
  public NamedReference[] requiredMetadataAttributes() {
    return iceberg.requiredMetadataAttributes();
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new SafeScanBuilder(
        iceberg.newScanBuilder(options), new Widening(table, table.schema())) {
      @Override
      public Scan build() {
        Scan scan = super.build();
        scanned(scan);
        return scan;
      }
    };
  }

  @Override
  public DeltaWriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new DeltaWriteBuilder() {
      @Override
      public DeltaWrite build() {
        return new CountedWrite(
            iceberg.newWriteBuilder(info).build(), table, info, () -> replacedRows());
      }
    };
  }

  private static final class CopyOnWrite extends RowOperation {
    /** Null if Spark found that it need not read the table. */
    private @Nullable SafeScan scan;

    CopyOnWrite(RowLevelOperation iceberg, Table table) {
      super(iceberg, table);
    }

    @Override
    public NamedReference[] requiredMetadataAttributes() {
      return Stream.concat(
              Arrays.stream(super.requiredMetadataAttributes()), Stream.of(MARKER.asRef()))
          .toArray(NamedReference[]::new);
    }

    @Override
    void scanned(Scan scan) {
      this.scan = (SafeScan) scan;
    }

    @Override
    long replacedRows() {
      return scan == null ? 0 : LiveRows.in(table, scan.files());
    }
  }

  private static final class MergeOnRead extends RowOperation implements SupportsDelta {
    MergeOnRead(RowLevelOperation iceberg, Table table) {
      super(iceberg, table);
    }

    @Override
    public NamedReference[] rowId() {
      return ((SupportsDelta) iceberg).rowId();
    }

    @Override
    public boolean representUpdateAsDeleteAndInsert() {
      return ((SupportsDelta) iceberg).representUpdateAsDeleteAndInsert();
    }

    @Override
    long replacedRows() {
      return 0;
    }
  }
}
