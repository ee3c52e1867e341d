package io.junction.spark;

import io.junction.spark.filter.SafeScanBuilder;
import io.junction.spark.filter.WholeFiles;
import io.junction.spark.filter.Widening;
import io.junction.spark.table.IcebergTable;
import io.junction.spark.table.StringLengths;
import io.junction.spark.write.FileWrites;
import io.junction.spark.write.LiveRows;
import io.junction.spark.write.RowOperation;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RowLevelOperationMode;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.spark.TimeTravel;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.filter.AlwaysFalse;
import org.apache.spark.sql.connector.expressions.filter.AlwaysTrue;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * Stands between Spark and one of Iceberg's tables, so that every filter is widened and every write
 * counted. It is a {@link SparkTable} itself because Iceberg's ALTER commands ask for one.
 */
public class JunctionTable extends SparkTable {
  private final SparkTable iceberg;
  private final Schema icebergSchema;

  /** What an overwrite replaces, if not the whole table. */
  private final @Nullable List<FileScanTask> overwritten;

  JunctionTable(SparkTable iceberg, Schema schema, @Nullable List<FileScanTask> overwritten) {
    super(iceberg.table());
    this.iceberg = iceberg;
    this.icebergSchema = schema;
    this.overwritten = overwritten;
  }

  static JunctionTable of(SparkTable loaded) {
    Table plain = loaded.table();
    if (!(plain instanceof BaseTable)) {
      // A metadata table.
      return new JunctionTable(loaded, plain.schema(), null);
    }
    Table table = new IcebergTable(plain);
    if (loaded.branch() != null || loaded.equals(new SparkTable(plain))) {
      return new JunctionTable(SparkTable.create(table, loaded.branch()), table.schema(), null);
    }
    return new JunctionTable(
        SparkTable.create(table, TimeTravel.version(loaded.snapshotId().toString())),
        SnapshotUtil.schemaFor(table, loaded.snapshotId().longValue()),
        null);
  }

  /** The files whose rows all meet the conditions. Empty if other files may hold such rows too. */
  public Optional<List<FileScanTask>> wholeFiles(Predicate... conditions) {
    return WholeFiles.matching(table(), snapshotId(), conditions);
  }

  /** This table, for an overwrite that replaces only these files. */
  public JunctionTable overwritingOnly(List<FileScanTask> files) {
    Table table = FileWrites.overwritingOnly(table(), files);
    return new JunctionTable(SparkTable.create(table, branch()), icebergSchema, files);
  }

  /** This table, with statements that rewrite files whatever its properties say. */
  public JunctionTable copyOnWrite() {
    Map<String, String> properties = new HashMap<>(table().properties());
    for (String key :
        List.of(
            TableProperties.DELETE_MODE, TableProperties.UPDATE_MODE, TableProperties.MERGE_MODE)) {
      properties.put(key, RowLevelOperationMode.COPY_ON_WRITE.modeName());
    }
    Table table =
        new IcebergTable(table()) {
          @Override
          public Map<String, String> properties() {
            return properties;
          }
        };
    return new JunctionTable(SparkTable.create(table, branch()), icebergSchema, null);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new SafeScanBuilder(
        iceberg.newScanBuilder(options), new Widening(table(), icebergSchema));
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return FileWrites.builder(
        iceberg, info, () -> overwritten != null ? overwritten : wholeFiles().orElseThrow());
  }

  @Override
  public RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
    // Iceberg cannot write delete files once the column of an earlier partition field is dropped.
    boolean lostSource =
        table().specs().values().stream()
            .flatMap(spec -> spec.fields().stream())
            .anyMatch(field -> icebergSchema.findField(field.sourceId()) == null);
    SparkTable target = lostSource ? copyOnWrite().iceberg : iceberg;
    return () -> RowOperation.of(target.newRowLevelOperationBuilder(info).build(), table());
  }

  @Override
  public boolean canDeleteWhere(Predicate[] conditions) {
    return isEverything(conditions)
        || (Arrays.stream(conditions).noneMatch(JunctionTable::hasNullBinary)
            && wholeFiles(conditions).isPresent());
  }

  /** Spark prints the plan of a delete by conditions, and fails on such a constant. */
  private static boolean hasNullBinary(Expression expression) {
    return expression instanceof Literal<?> literal
        ? literal.value() == null && literal.dataType() instanceof BinaryType
        : Arrays.stream(expression.children()).anyMatch(JunctionTable::hasNullBinary);
  }

  @Override
  public void deleteWhere(Predicate[] conditions) {
    if (isEverything(conditions)) {
      FileWrites.deleteAll(iceberg, LiveRows.in(table(), wholeFiles(conditions).orElseThrow()));
    } else if (Arrays.stream(conditions).noneMatch(AlwaysFalse.class::isInstance)) {
      FileWrites.delete(iceberg, wholeFiles(conditions).orElseThrow());
    }
  }

  private static boolean isEverything(Predicate[] conditions) {
    return Arrays.stream(conditions).allMatch(AlwaysTrue.class::isInstance);
  }

  @Override
  public Column[] columns() {
    return CatalogV2Util.structTypeToV2Columns(schema());
  }

  @Override
  @SuppressWarnings("deprecation") // Spark still calls it.
  public StructType schema() {
    return StringLengths.restored(iceberg.schema(), icebergSchema, table().properties());
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    MetadataColumn marker = RowOperation.MARKER;
    return Arrays.stream(iceberg.metadataColumns())
        .map(column -> column.name().equals(marker.name()) ? marker : column)
        .toArray(MetadataColumn[]::new);
  }

  @Override
  public Map<String, String> properties() {
    return StringLengths.without(iceberg.properties());
  }

  @Override
  public SparkTable copyWithBranch(String branch) {
    return new JunctionTable(iceberg.copyWithBranch(branch), table().schema(), null);
  }

  @Override
  public @Nullable Long snapshotId() {
    return iceberg.snapshotId();
  }

  @Override
  public @Nullable String branch() {
    return iceberg.branch();
  }

  @Override
  public String version() {
    return iceberg.version();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof JunctionTable that
        && iceberg.equals(that.iceberg)
        && Objects.equals(overwritten, that.overwritten);
  }

  @Override
  public int hashCode() {
    return iceberg.hashCode();
  }
}
