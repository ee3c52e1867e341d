package io.junction.service.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.Signature;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.Upstream;
import io.junction.contract.JunctionException;
import io.junction.ledger.operation.Ledger;
import io.junction.spark.DiskFileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compaction on real PostgreSQL, of tables that Iceberg's client writes. */
class CompactionTest {
  @TempDir static Path warehouse;
  private static CleanLake lake;

  private final Compaction compaction = lake.get(Compaction.class);
  private final CleanedTable t = lake.newTable();

  @BeforeAll
  static void start() throws IOException {
    lake = new CleanLake(new Storage(warehouse.toString(), null, DiskFileSystem.HADOOP_SETTINGS));
  }

  @AfterAll
  static void stop() throws IOException {
    lake.close();
  }

  @Test
  void aPreviewChangesNothingAndTellsWhatTheRunDoes() {
    insert(14);
    Set<String> before = t.stored();

    TaskResult preview = compaction.run(new TaskRun(t.dataset(), "ed", true, true, () -> true));
    assertThat(t.stored()).isEqualTo(before);
    TaskResult result = compaction.run(onDemand());

    assertThat(preview.operationId()).isNull();
    assertThat(preview)
        .usingRecursiveComparison()
        .ignoringFields("operationId", "note")
        .isEqualTo(result);
    assertThat(result.note()).startsWith("Rewrote 14 data files into 1.");
    assertThat(result.nextDue()).isNull();
    assertThat(lake.get(Ledger.class).get(result.operationId()).committed()).isTrue();
    assertThat(Signature.operationOf(t.upstream().currentSnapshot()))
        .contains(result.operationId().toString());
    assertThat(ids()).containsExactlyElementsOf(IntStream.range(0, 14).boxed().toList());
    compaction.run(onDemand());
    assertThat(compaction.run(onDemand()).operationId()).isNull();
  }

  @Test
  void oldMetadataFilesGoAlsoBeyondTheLogAndNoOthers() {
    Table past = t.upstream();
    past.updateProperties().set("write.metadata.previous-versions-max", "3").commit();
    touch(12);
    past.updateProperties().remove("write.metadata.previous-versions-max").commit();
    touch(8);
    String inFlight = t.write("metadata/00023-" + UUID.randomUUID() + ".metadata.json");
    String staged = t.write("metadata/staged-" + UUID.randomUUID() + ".metadata.json");
    Set<String> before = t.stored();

    // A reader may still be about to open them.
    assertThat(compaction.run(scheduled()).nextDue()).isNotNull();
    assertThat(t.stored()).isEqualTo(before);
    TaskResult result = compaction.run(onDemand());

    assertThat(metadataFiles()).hasSize(1 + 10 + 2).contains(inFlight, staged, current());
    assertThat(lake.get(Ledger.class).get(result.operationId()).committed()).isTrue();
  }

  @Test
  void oldMetadataFilesStayIfTheTableSaysSoOrAnotherUsesThem() {
    String first = current();
    touch(15);

    t.upstream().updateProperties().set("gc.enabled", "false").commit();
    compaction.run(onDemand());
    assertThat(t.has(first)).isTrue();

    t.upstream()
        .updateProperties()
        .remove("gc.enabled")
        .set("write.metadata.previous-versions-max", "50")
        .commit();
    compaction.run(onDemand());
    assertThat(t.has(first)).isTrue();

    t.upstream().updateProperties().set("write.metadata.previous-versions-max", "2").commit();
    TableIdentifier fork = TableIdentifier.of(Upstream.nameOf(t.dataset()).namespace(), "fork");
    lake.bypass.registerTable(fork, first);
    assertThat(compaction.run(onDemand()).note()).contains("another table uses");
    assertThat(t.has(first)).isTrue();

    lake.bypass.dropTable(fork, false);
    compaction.run(onDemand());
    assertThat(metadataFiles()).hasSize(3);
  }

  @Test
  void filesFromBeforeADroppedColumnStayWhileThatCanBeUndone() {
    t.face().updateSchema().addColumn("other", Types.IntegerType.get()).commit();
    insert(3);
    var drop = t.face().newTransaction();
    drop.updateSchema().deleteColumn("other").commit();
    drop.newAppend().commit();
    drop.commitTransaction();
    insert(2);

    TaskResult result = compaction.run(onDemand());

    assertThat(result.filesRemoved()).isEqualTo(2);
    assertThat(result.nextDue()).isAfter(Instant.now().plus(Duration.ofDays(6)));
    assertThat(result.note()).contains("so that it can be undone");
  }

  @Test
  void aMissingFileIsReportedAndCostsNoRow() {
    List<DataFile> files = insert(3);
    long head = t.upstream().currentSnapshot().snapshotId();
    lake.storage.io().deleteFile(files.get(1).location());

    TaskResult result = compaction.run(onDemand());

    assertThat(result.filesRemoved()).isZero();
    assertThat(result.note()).contains("missing from storage").doesNotContain(".parquet");
    assertThat(t.upstream().snapshot(head).summary().get("total-records"))
        .isEqualTo(t.upstream().currentSnapshot().summary().get("total-records"));
    assertThat(t.stored()).noneMatch(file -> file.contains("compacted-"));
  }

  @Test
  void aRunThatIsNoLongerWantedLeavesNothing() {
    insert(3);
    Set<String> before = t.stored();
    BooleanSupplier untilWritten = () -> t.stored().equals(before);

    try {
      assertThat(compaction.run(t.run(untilWritten)).note()).contains("gave way");
    } catch (JunctionException stopped) {
      assertThat(stopped).hasMessageContaining("stopped");
    }

    assertThat(t.stored()).isEqualTo(before);
    assertThat(compaction.run(onDemand()).filesRemoved()).isEqualTo(3);
  }

  @Test
  void anErasuresRewriteLeavesNoDeleteAndNoDeadEntry() {
    insert(3);
    deleteId(1);

    TaskResult result = compaction.rewrite(onDemand());

    assertThat(result.nextDue()).isNull();
    assertThat(ids()).containsExactly(0, 2);
    assertThat(t.upstream().currentSnapshot().allManifests(lake.storage.io()))
        .singleElement()
        .matches(manifest -> !manifest.hasDeletedFiles() && manifest.existingFilesCount() == 2);
  }

  @Test
  void anErasuresRewriteFailsOnAFileThatItCannotRead() {
    DataFile lost = insert(1).get(0);
    deleteId(0);
    lake.storage.io().deleteFile(lost.location());

    assertThatThrownBy(() -> compaction.rewrite(onDemand()))
        .hasMessageContaining("missing from storage");
  }

  private TaskRun onDemand() {
    return t.run(() -> true);
  }

  private TaskRun scheduled() {
    return new TaskRun(t.dataset(), "junction", false, false, () -> true);
  }

  /** A commit for each of so many one-row files. */
  private List<DataFile> insert(int count) {
    List<DataFile> files = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      DataWriter<Record> writer =
          new GenericFileWriterFactory.Builder(t.face())
              .build()
              .newDataWriter(newFile(), t.face().spec(), null);
      writer.write(GenericRecord.create(t.face().schema()).copy("id", id));
      Uncheck.run(writer::close);
      files.add(writer.toDataFile());
      t.face().newFastAppend().appendFile(writer.toDataFile()).commit();
    }
    return files;
  }

  private void deleteId(int id) {
    EqualityDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(t.face())
            .equalityFieldIds(new int[] {1})
            .equalityDeleteRowSchema(CleanLake.COLUMNS)
            .build()
            .newEqualityDeleteWriter(newFile(), t.face().spec(), null);
    writer.write(GenericRecord.create(CleanLake.COLUMNS).copy("id", id));
    Uncheck.run(writer::close);
    t.face().newRowDelta().addDeletes(writer.toDeleteFile()).commit();
  }

  private EncryptedOutputFile newFile() {
    String name = FileFormat.PARQUET.addExtension(UUID.randomUUID().toString());
    return EncryptedFiles.plainAsEncryptedOutput(
        lake.storage.io().newOutputFile(t.face().locationProvider().newDataLocation(name)));
  }

  /** Makes so many metadata files. */
  private void touch(int count) {
    Table table = t.upstream();
    IntStream.range(0, count).forEach(i -> table.updateProperties().set("n", "" + i).commit());
  }

  private String current() {
    return ((HasTableOperations) t.upstream()).operations().current().metadataFileLocation();
  }

  private List<String> metadataFiles() {
    return t.stored().stream().filter(file -> file.endsWith(".metadata.json")).toList();
  }

  private List<Integer> ids() {
    List<Integer> ids = new ArrayList<>();
    IcebergGenerics.read(t.upstream()).build().forEach(row -> ids.add((Integer) row.get(0)));
    return ids.stream().sorted().toList();
  }
}
