package io.junction.commit.rules;

import io.junction.commit.Commit;
import io.junction.commit.SqlTypes;
import io.junction.commit.storage.ParquetFooter;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * Keeps files of a wider type from under a column that an undo has narrowed again. Iceberg's types
 * only widen, so other engines put such files on a new head unchecked, and nobody can read them.
 */
public final class NarrowedColumns {
  private final FileIO io;
  private final TableMetadata table;
  private final List<NestedField> narrowed;

  private NarrowedColumns(FileIO io, TableMetadata table) {
    this.io = io;
    this.table = table;
    List<Schema> others =
        table.schemas().stream().filter(s -> s.schemaId() != table.currentSchemaId()).toList();
    narrowed =
        TypeUtil.indexById(table.schema().asStruct()).values().stream()
            .filter(field -> others.stream().anyMatch(other -> isWiderIn(other, field)))
            .toList();
  }

  /**
   * Checks the files that a commit adds, after {@link ManifestRules} has passed them, and those of
   * an earlier snapshot that it moves a branch to. For most tables it reads nothing.
   */
  public static void check(FileIO io, Commit commit, TableMetadata base) {
    NarrowedColumns columns = new NarrowedColumns(io, commit.applyTo(base));
    if (columns.narrowed.isEmpty()) {
      return;
    }
    commit.snapshots().forEach(added -> columns.check(added, added.sequenceNumber()));
    for (var move : commit.updatesOf(MetadataUpdate.SetSnapshotRef.class)) {
      Snapshot earlier = base.snapshot(move.snapshotId());
      if (earlier != null && move.type().equals("branch")) {
        columns.check(earlier, 0);
      }
    }
  }

  private void check(Snapshot snapshot, long fromSequenceNumber) {
    for (ManifestFile manifest : snapshot.dataManifests(io)) {
      if (manifest.sequenceNumber() < fromSequenceNumber) {
        continue;
      }
      try (ManifestReader<DataFile> files = ManifestFiles.read(manifest, io, table.specsById())) {
        for (DataFile file : files) {
          if (file.fileSequenceNumber() == null
              || file.fileSequenceNumber() >= fromSequenceNumber) {
            check(file);
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private void check(DataFile file) throws IOException {
    for (NestedField field : narrowed) {
      if (!fits(file, field)) {
        throw JunctionException.invalid(
            "The column %s is %s again, and the file %s may hold it in a wider type. Load the table anew and write the rows again, as Parquet."
                .formatted(
                    SqlTypes.quote(table.schema().findColumnName(field.fieldId())),
                    SqlTypes.ddl(field.type()),
                    file.location()));
      }
    }
  }

  private boolean fits(DataFile file, NestedField field) throws IOException {
    ByteBuffer lower = of(field, file.lowerBounds());
    ByteBuffer upper = of(field, file.upperBounds());
    if (lower != null && !(field.type() instanceof DecimalType)) {
      return lower.remaining() == Integer.BYTES;
    } else if (file.format() == FileFormat.PARQUET) {
      try (SeekableInputStream in = io.newInputFile(file).newStream()) {
        return ParquetFooter.read(in, file.fileSizeInBytes()).getSchema().stream()
            .filter(stored -> stored.isSetField_id() && stored.getField_id() == field.fieldId())
            .allMatch(stored -> fits(stored, field));
      }
    } else if (lower != null && upper != null && field.type() instanceof DecimalType decimal) {
      return holds(decimal, lower) && holds(decimal, upper);
    }
    Long values = of(field, file.valueCounts());
    return values != null && Objects.equals(values, of(field, file.nullValueCounts()));
  }

  private static boolean fits(SchemaElement stored, NestedField field) {
    return field.type() instanceof DecimalType decimal
        ? stored.getPrecision() <= decimal.precision()
        : stored.getType() != Type.INT64 && stored.getType() != Type.DOUBLE;
  }

  private static boolean holds(DecimalType type, ByteBuffer bound) {
    return Conversions.<BigDecimal>fromByteBuffer(type, bound).precision() <= type.precision();
  }

  private static <T> @Nullable T of(NestedField field, @Nullable Map<Integer, T> statistics) {
    return statistics == null ? null : statistics.get(field.fieldId());
  }

  private static boolean isWiderIn(Schema other, NestedField field) {
    NestedField was = other.findField(field.fieldId());
    return was != null
        && was.type().isPrimitiveType()
        && !was.type().equals(field.type())
        && TypeUtil.isPromotionAllowed(field.type(), was.type().asPrimitiveType());
  }
}
