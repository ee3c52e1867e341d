package io.junction.commit.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.commit.QuickDisk;
import io.junction.commit.changes.FileIdentity;
import io.junction.commit.changes.ReadBudget;
import io.junction.commit.past.Past;
import io.junction.contract.Json;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Snapshots without a parent: a table's first, and those whose parent an expiry has blanked. */
class ReversalTest {
  private static final PartitionSpec SPEC = PartitionSpec.unpartitioned();

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"2, rewrite", "2, deletes", "2, refill", "1, rewrite", "1, deletes"})
  void aWriteWhosePastHasExpiredIsRefused(int firstFormatVersion, String write) {
    Table table = create(firstFormatVersion);
    table.newAppend().appendFile(file("a")).commit();
    table.updateProperties().set("format-version", "2").commit();
    switch (write) {
      case "rewrite" -> table.newOverwrite().deleteFile(file("a")).addFile(file("b")).commit();
      case "deletes" ->
          table
              .newRowDelta()
              .addDeletes(
                  FileMetadata.deleteFileBuilder(SPEC)
                      .ofPositionDeletes()
                      .withPath(file("deletes").location())
                      .withReferencedDataFile(file("a").location())
                      .withFileSizeInBytes(1)
                      .withRecordCount(1)
                      .build())
              .commit();
      default -> {
        // The second half of an overwrite in two snapshots shows no trace of the first.
        table.newDelete().deleteFile(file("a")).commit();
        table.newAppend().appendFile(file("b")).commit();
      }
    }
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    ObjectNode json = Json.read(TableMetadataParser.toJson(metadata(table)), ObjectNode.class);
    json.withObject("/snapshots/0").remove("parent-snapshot-id");

    assertThatThrownBy(() -> ofHead(TableMetadataParser.fromJson(json.toString()), table))
        .hasMessageContaining("has expired");
  }

  @Test
  void aTablesFirstWriteIsReversedByRemovingItsFiles() {
    Table table = create(2);
    table.newAppend().appendFile(file("a")).commit();

    Reversal reversal = ofHead(metadata(table), table);

    assertThat(reversal.files().copied()).isEmpty();
    assertThat(reversal.files().removed()).containsOnlyKeys(FileIdentity.of(file("a").location()));
  }

  private static Reversal ofHead(TableMetadata metadata, Table table) {
    return new TableUndo(
            new Past(metadata, table.io(), new MemoryArchive()),
            metadata.currentSnapshot().snapshotId(),
            null,
            Map.of())
        .plan(ReadBudget.full());
  }

  private static TableMetadata metadata(Table table) {
    return ((HasTableOperations) table).operations().refresh();
  }

  private Table create(int formatVersion) {
    return QuickDisk.tables()
        .create(
            new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get())),
            SPEC,
            Map.of("format-version", Integer.toString(formatVersion)),
            directory.toString());
  }

  private DataFile file(String name) {
    return DataFiles.builder(SPEC)
        .withPath(directory.resolve(name + ".parquet").toString())
        .withFileSizeInBytes(1)
        .withRecordCount(2)
        .build();
  }
}
