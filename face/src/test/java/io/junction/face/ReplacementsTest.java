package io.junction.face;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.Commit;
import io.junction.commit.Signature;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Another engine's replace of a table lands as an overwrite of its head. */
class ReplacementsTest {
  private static final TableIdentifier NAME = TableIdentifier.of("default", "t");
  private static final Schema OLD =
      new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));
  private static final Schema NEW =
      new Schema(Types.NestedField.optional(1, "note", Types.StringType.get()));

  @RegisterExtension final Kit kit = new Kit();
  private Table table;

  @BeforeEach
  void createTable() {
    table = kit.catalog().buildTable(NAME, OLD).withProperty("format-version", "3").create();
  }

  @Test
  void itFollowsTheHeadThatItFindsUnderTheEnginesSnapshotId() {
    append("old.parquet");
    Transaction replace = replace(NEW, "a.parquet");
    replace.newAppend().appendFile(data("b.parquet")).set("job", "nightly").commit();
    long own = replace.table().currentSnapshot().snapshotId();
    long head = append("meanwhile.parquet");

    replace.commitTransaction();

    assertThat(files()).containsExactlyInAnyOrder("a.parquet", "b.parquet");
    Snapshot landed = table.currentSnapshot();
    assertThat(List.of(landed.snapshotId(), landed.parentId(), landed.sequenceNumber()))
        .containsExactly(own, head, 3L);
    assertThat(landed.summary())
        .containsEntry("job", "nightly")
        .containsEntry("total-records", "2")
        .containsEntry(Signature.PRINCIPAL, "kit");
    assertThat(table.schemas().get(landed.schemaId()).findField("note")).isNotNull();
    assertThat(SnapshotChanges.builderFor(table).build().removedDataFiles())
        .map(DataFile::location)
        .containsExactlyInAnyOrder("old.parquet", "meanwhile.parquet");
    assertThat(table.newScan().planFiles())
        .map(task -> task.file().firstRowId())
        .containsExactlyInAnyOrder(2L, 3L);
  }

  @Test
  void itMayHaveBegunOnAnEmptyTableOrAddNoRows() {
    Transaction replace = replace(NEW, "a.parquet");
    append("meanwhile.parquet");
    replace.commitTransaction();
    assertThat(files()).containsExactly("a.parquet");

    replace(OLD).commitTransaction();
    assertThat(files()).isEmpty();
    assertThat(table.snapshots()).hasSize(3);
  }

  @Test
  void aFileThatItNamesAgainIsNeverRemoved() {
    append("kept.parquet");
    append("old.parquet");
    assertThatThrownBy(replace(NEW, "kept.parquet")::commitTransaction)
        .hasMessageContaining("has the file kept.parquet already");

    replace(OLD, "kept.parquet", "a.parquet").commitTransaction();

    assertThat(files()).containsExactlyInAnyOrder("kept.parquet", "a.parquet");
    assertThat(SnapshotChanges.builderFor(table).build().removedDataFiles())
        .map(DataFile::location)
        .containsExactly("old.parquet");

    table
        .newRowDelta()
        .addDeletes(
            FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
                .ofEqualityDeletes(1)
                .withPath("deletes.parquet")
                .withFileSizeInBytes(1)
                .withRecordCount(1)
                .build())
        .commit();
    assertThatThrownBy(replace(OLD, "kept.parquet")::commitTransaction)
        .hasMessageContaining("no deletes apply");
  }

  @Test
  void aResendDoesNotTakeAwayALaterWrite() throws Exception {
    append("old.parquet");
    TableMetadata replaced = ((BaseTransaction) replace(OLD, "a.parquet")).currentMetadata();
    Commit commit =
        new Commit(List.of(), replaced.changes())
            .updating(new MetadataUpdate.SetCurrentSchema(replaced.currentSchemaId()));
    String body = UpdateTableRequestParser.toJson(commit.request());
    String path = "/v1/main/namespaces/default/tables/t";

    assertThat(kit.send("POST", path, body, true).statusCode()).isEqualTo(200);
    append("later.parquet");
    assertThat(kit.send("POST", path, body, true).statusCode()).isEqualTo(200);

    assertThat(files()).containsExactlyInAnyOrder("a.parquet", "later.parquet");
  }

  @Test
  void itNeedsThePrivilegesToWriteAndToAlter() {
    append("old.parquet");
    for (Privilege only : List.of(Privilege.TABLE_ALTER, Privilege.TABLE_WRITE_DATA)) {
      String principal = "only_" + only.name().toLowerCase(Locale.ROOT);
      kit.get(Grants.class).grant(principal, only, kit.workspace());
      String token = kit.get(Tokens.class).create(kit.workspace(), principal, false).token();
      RESTCatalog other = kit.open(principal, Map.of("header.Authorization", "Bearer " + token));

      assertThatThrownBy(other.buildTable(NAME, NEW).replaceTransaction()::commitTransaction)
          .hasMessageContaining(principal + " lacks");
    }
    assertThat(files()).containsExactly("old.parquet");
  }

  @Test
  void whatAnOverwriteCannotKeepRightIsRefused() {
    table.updateSpec().addField("id").commit();
    DataFile old =
        DataFiles.builder(table.spec())
            .withPath("old.parquet")
            .withPartitionPath("id=1")
            .withFileSizeInBytes(1)
            .withRecordCount(1)
            .build();
    table.newAppend().appendFile(old).commit();
    Schema retyped = new Schema(Types.NestedField.optional(1, "id", Types.StringType.get()));
    Transaction withDeletes = replace(NEW, "a.parquet");
    withDeletes
        .newRowDelta()
        .addDeletes(
            FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
                .ofEqualityDeletes(2)
                .withPath("deletes.parquet")
                .withFileSizeInBytes(1)
                .withRecordCount(1)
                .build())
        .commit();
    Transaction withTag = replace(NEW, "a.parquet");
    withTag.manageSnapshots().createTag("v1", table.currentSnapshot().snapshotId()).commit();

    assertThatThrownBy(replace(retyped)::commitTransaction).hasMessageContaining("its type");
    assertThatThrownBy(withDeletes::commitTransaction).hasMessageContaining("only data files");
    assertThatThrownBy(withTag::commitTransaction).hasMessageContaining("commit of their own");
    assertThatThrownBy(replace(NEW, "/elsewhere/theirs.parquet")::commitTransaction)
        .hasMessageContaining("own location");
    assertThat(files()).containsExactly("old.parquet");
  }

  private Transaction replace(Schema schema, String... files) {
    Transaction replace = kit.catalog().buildTable(NAME, schema).replaceTransaction();
    for (String file : files) {
      replace.newAppend().appendFile(data(file)).commit();
    }
    return replace;
  }

  private long append(String file) {
    table.newAppend().appendFile(data(file)).commit();
    return table.currentSnapshot().snapshotId();
  }

  private List<String> files() {
    table.refresh();
    return StreamSupport.stream(table.newScan().planFiles().spliterator(), false)
        .map(task -> task.file().location())
        .toList();
  }

  private static DataFile data(String location) {
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(location)
        .withFileSizeInBytes(1)
        .withRecordCount(1)
        .build();
  }
}
