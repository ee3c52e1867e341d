package io.junction.commit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.MetadataTableUtils;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each append goes to one table through the writer, and to another through Iceberg's. */
class AppendWriterTest {
  private static final int THRESHOLD = 6;

  private final FileIO io = new HadoopFileIO(new Configuration());
  private final List<String> read = new ArrayList<>();
  private final AppendWriter writer =
      new AppendWriter(
          new HadoopFileIO(new Configuration()) {
            private static final long serialVersionUID = 1L;

            @Override
            public InputFile newInputFile(String location) {
              read.add(location);
              return super.newInputFile(location);
            }

            @Override
            public InputFile newInputFile(String location, long length) {
              return newInputFile(location);
            }
          });

  @TempDir Path directory;
  private TableMetadata ours;
  private TableMetadata icebergs;

  @Test
  void itReadsNothingThatItHasWrittenNotEvenToMerge() {
    create(2);

    append(2 * THRESHOLD);

    assertThat(read).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void theTableIsWhatIcebergWouldHaveMade(int version) {
    create(version);
    append(4 * THRESHOLD);
    change(
        new MetadataUpdate.AddSchema(columns(Types.LongType.get())),
        new MetadataUpdate.SetCurrentSchema(-1));
    append(THRESHOLD);
    change(
        new MetadataUpdate.AddPartitionSpec(PartitionSpec.unpartitioned()),
        new MetadataUpdate.SetDefaultPartitionSpec(-1));
    append(2 * THRESHOLD);
    change(new MetadataUpdate.UpgradeFormatVersion(3));
    append(THRESHOLD);
  }

  @Test
  void aPartitionColumnMayBeWidenedJustBeforeAMerge() {
    create(2);
    append(THRESHOLD - 1);

    change(
        new MetadataUpdate.AddSchema(columns(Types.LongType.get())),
        new MetadataUpdate.SetCurrentSchema(-1));

    append(1);
  }

  private void create(int version) {
    Schema columns = columns(Types.IntegerType.get());
    ours =
        TableMetadata.newTableMetadata(
            columns,
            PartitionSpec.builderFor(columns).identity("id").build(),
            "file:" + directory,
            Map.of(
                "format-version", String.valueOf(version),
                "commit.manifest.min-count-to-merge", String.valueOf(THRESHOLD),
                "write.summary.partition-limit", "10"));
    icebergs = ours;
  }

  private static Schema columns(Type type) {
    return new Schema(Types.NestedField.optional(1, "id", type));
  }

  private void change(MetadataUpdate... updates) {
    ours = Commit.to(ours).updating(updates).applyTo(ours);
    icebergs = Commit.to(icebergs).updating(updates).applyTo(icebergs);
  }

  private void append(int times) {
    for (int i = 0; i < times; i++) {
      List<DataFile> files = List.of(file(i), file(i + 100));
      Snapshot own = writer.write(ours, files, Map.of("note", "kept")).snapshot();
      AppendFiles usual = Draft.inThisThread(new Draft(icebergs, io).table().newFastAppend());
      files.forEach(usual::appendFile);
      Snapshot expected = usual.set("note", "kept").apply();
      ours = Commit.to(ours).addingToMain(ours, own).applyTo(ours);
      icebergs = Commit.to(icebergs).addingToMain(icebergs, expected).applyTo(icebergs);

      assertThat(own.operation()).isEqualTo("append");
      assertThat(summaryOf(own)).isEqualTo(summaryOf(expected));
      assertThat(own.allManifests(io))
          .filteredOn(manifest -> manifest.partitionSpecId() == ours.defaultSpecId())
          .hasSizeLessThan(THRESHOLD);
      assertThat(own.allManifests(io)).allMatch(one -> one.minSequenceNumber() > 0);
    }
    assertThat(entriesOf(ours)).containsExactlyInAnyOrderElementsOf(entriesOf(icebergs));
  }

  private DataFile file(int id) {
    Type type = ours.schema().findType(1);
    Object value = type.equals(Types.LongType.get()) ? (Object) (long) id : (Object) id;
    var bounds = Map.of(1, Conversions.toByteBuffer(type, value));
    DataFiles.Builder file =
        DataFiles.builder(ours.spec())
            .withPath(ours.location() + "/data/" + UUID.randomUUID() + ".parquet")
            .withFileSizeInBytes(10)
            .withMetrics(new Metrics(3L, Map.of(1, 5L), null, null, null, bounds, bounds));
    return (ours.spec().isPartitioned() ? file.withPartitionPath("id=" + id) : file).build();
  }

  private static List<String> summaryOf(Snapshot snapshot) {
    return snapshot.summary().entrySet().stream()
        .filter(entry -> !entry.getKey().startsWith("manifests-"))
        .map(Object::toString)
        .sorted()
        .toList();
  }

  /** Snapshots are named by their sequence numbers, since the two tables' ids differ. */
  private List<String> entriesOf(TableMetadata metadata) {
    Table table = new Draft(metadata, io).table();
    Table entries =
        MetadataTableUtils.createMetadataTableInstance(table, MetadataTableType.ENTRIES);
    List<String> found = new ArrayList<>();
    for (FileScanTask task :
        entries.newScan().select("snapshot_id", "sequence_number").planFiles()) {
      for (StructLike entry : task.asDataTask().rows()) {
        assertThat(metadata.snapshot(entry.get(0, Long.class)).sequenceNumber())
            .isEqualTo(entry.get(1, Long.class));
      }
    }
    for (FileScanTask task : table.newScan().includeColumnStats().planFiles()) {
      DataFile file = task.file();
      found.add(
          List.of(
                  file.location(),
                  file.dataSequenceNumber(),
                  file.fileSequenceNumber(),
                  task.spec().partitionToPath(file.partition()),
                  file.recordCount(),
                  file.lowerBounds().get(1).hashCode())
              .toString());
    }
    return found;
  }
}
