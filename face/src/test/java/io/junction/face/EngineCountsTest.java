package io.junction.face;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.AffectedRows;
import io.junction.contract.Statement;
import java.io.IOException;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Another engine's entry has a verb, and exact counts or none. */
class EngineCountsTest {
  @RegisterExtension final Kit kit = new Kit();

  private final DataFile ten = data("ten.parquet", 10);
  private Table table;

  @BeforeEach
  void createTable() {
    table =
        kit.catalog()
            .createTable(
                TableIdentifier.of("default", "t"),
                new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get())));
    table.newAppend().appendFile(ten).commit();
  }

  @Test
  void rowsThatWereDeletedBeforeAreNotCountedAgain() throws IOException {
    table.newRowDelta().addDeletes(deleting(ten, 0, 1)).commit();
    assertEntered("DELETE", new AffectedRows(0, 0, 2));

    table.newRowDelta().addDeletes(deleting(ten, 1, 2)).addRows(data("new.parquet", 4)).commit();
    assertEntered("MERGE", new AffectedRows(4, 0, 1));

    table.newDelete().deleteFile(ten).commit();
    assertEntered("DELETE", new AffectedRows(0, 0, 7));
  }

  @Test
  void aPositionFarPastTheLastRowTakesNoMemory() throws IOException {
    table.newRowDelta().addDeletes(deleting(ten, 0, 1L << 58)).commit();

    assertEntered("DELETE", new AffectedRows(0, 0, 1));
  }

  @Test
  void deletionVectorsAreCountedUnlessTheyReachFarPastTheLastRow() throws IOException {
    table.updateProperties().set("format-version", "3").commit();
    DataFile other = data("other.parquet", 5);
    table.newAppend().appendFile(other).commit();

    table.newRowDelta().addDeletes(vector(ten, 3, 4)).validateFromSnapshot(head()).commit();
    assertEntered("DELETE", new AffectedRows(0, 0, 2));
    table.newRowDelta().addDeletes(vector(other, 1L << 40)).validateFromSnapshot(head()).commit();
    assertEntered("DELETE", null);
  }

  @Test
  void wholeFilesAreCounted() {
    table.newReplacePartitions().addFile(data("two.parquet", 2)).commit();
    assertEntered("INSERT OVERWRITE", new AffectedRows(2, 0, 10));

    Transaction both = table.newTransaction();
    both.newDelete().deleteFile("two.parquet").commit();
    both.newAppend().appendFile(data("three.parquet", 3)).commit();
    both.commitTransaction();
    assertEntered("OVERWRITE", new AffectedRows(3, 0, 2));
  }

  @Test
  void filesThatMayHoldCopiesAreNot() {
    DataFile nine = data("nine.parquet", 9);
    table.newOverwrite().deleteFile(ten).addFile(nine).commit();
    assertEntered("OVERWRITE", null);

    table.newRewrite().deleteFile(nine).addFile(data("same.parquet", 9)).commit();
    assertEntered("REWRITE FILES", null);
  }

  @Test
  void aCommitLandsUncountedIfItsFilesAreTooLargeOrUnreadable() throws IOException {
    DataFile huge = data("huge.parquet", 100_000_000);
    table.newAppend().appendFile(huge).commit();
    table.newRowDelta().addDeletes(deleting(huge, 0)).commit();
    assertEntered("DELETE", null);

    table.newDelete().deleteFile(huge).commit();
    table
        .newRowDelta()
        .addDeletes(
            FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
                .ofPositionDeletes()
                .withPath("missing.parquet")
                .withFileSizeInBytes(1)
                .withRecordCount(1)
                .build())
        .commit();
    assertEntered("DELETE", null);
  }

  @Test
  void theSnapshotNamesTheEngineIfTheRequestDoesNot() {
    assertThat(kit.entries().get(0).engine()).matches("Apache Iceberg [\\d.]+");

    table.newAppend().set("engine-name", "flink").set("engine-version", "2.1").commit();

    assertThat(kit.entries().get(0).engine()).isEqualTo("Flink 2.1");
  }

  private void assertEntered(String verb, AffectedRows rows) {
    assertThat(kit.entries().get(0))
        .extracting(Statement::verb, Statement::affectedRows, Statement::snapshotId)
        .containsExactly(verb, rows, head());
  }

  private long head() {
    return table.currentSnapshot().snapshotId();
  }

  private DeleteFile vector(DataFile from, long... positions) throws IOException {
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".puffin");
    var writer = new BaseDVFileWriter(() -> table.io().newOutputFile(location), path -> null);
    try (writer) {
      for (long position : positions) {
        writer.delete(from.location(), position, table.spec(), null);
      }
    }
    return writer.result().deleteFiles().get(0);
  }

  private DeleteFile deleting(DataFile from, long... positions) throws IOException {
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    PositionDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .deleteFileFormat(FileFormat.PARQUET)
            .build()
            .newPositionDeleteWriter(
                EncryptedFiles.plainAsEncryptedOutput(table.io().newOutputFile(location)),
                table.spec(),
                null);
    try (writer) {
      for (long position : positions) {
        writer.write(PositionDelete.<Record>create().set(from.location(), position));
      }
    }
    return writer.toDeleteFile();
  }

  private static DataFile data(String name, long rows) {
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(name)
        .withFileSizeInBytes(1)
        .withRecordCount(rows)
        .build();
  }
}
