package io.junction.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.commit.storage.Storage;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What real table metadata proves about an intent. */
class EvidenceTest {
  private final UUID operation = UUID.randomUUID();
  private CommitFiles files;
  private TableMetadata empty;
  private TableMetadata base;
  private Commit intent;

  @BeforeEach
  void createTable(@TempDir Path directory) {
    // An empty snapshot is made without the index.
    files = new StoredFiles(new Storage(directory.toString(), null), null, null);
    empty =
        TableMetadata.newTableMetadata(
            new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get())),
            PartitionSpec.unpartitioned(),
            directory.toString(),
            Map.of());
    base = anotherWrite(empty);
    intent = commit(operation, base);
  }

  @Test
  void ourSnapshotIsFoundBehindTheHead() {
    assertThat(evidence(anotherWrite(intent.applyTo(base)))).isEqualTo(Evidence.LANDED);
  }

  @Test
  void absenceAloneProvesNothing() {
    assertThat(evidence(base)).isEqualTo(Evidence.UNDECIDED);
  }

  @Test
  void anotherHolderOfOurNumberProvesItLost() {
    assertThat(evidence(anotherWrite(base))).isEqualTo(Evidence.LOST);
  }

  @Test
  void anExpiredHolderOfOurNumberProvesNothing() {
    TableMetadata landed = intent.applyTo(base);
    TableMetadata expired =
        TableMetadata.buildFrom(anotherWrite(landed))
            .removeSnapshots(List.of(landed.currentSnapshot()))
            .build();

    assertThat(evidence(expired)).isEqualTo(Evidence.UNVERIFIABLE);
  }

  @Test
  void aTableThatIsGoneOrWasMadeAgainProvesNothing() {
    TableMetadata again =
        anotherWrite(
            anotherWrite(
                TableMetadata.newTableMetadata(
                    empty.schema(), empty.spec(), empty.location(), Map.of())));

    assertThat(evidence(again)).isEqualTo(Evidence.UNVERIFIABLE);
    assertThat(Evidence.of(operation, intent, Optional.empty())).isEqualTo(Evidence.UNVERIFIABLE);
  }

  @Test
  void ourSnapshotUnderAnotherSignatureIsNotOurs() {
    assertThat(evidence(new Signature(UUID.randomUUID(), "ana", false).sign(intent).applyTo(base)))
        .isEqualTo(Evidence.LOST);
  }

  @Test
  void aFirstSnapshotCanStillLandUntilMainExists() {
    intent = commit(operation, empty);
    Snapshot offMain = commit(UUID.randomUUID(), empty).lastSnapshot().orElseThrow();

    assertThat(evidence(TableMetadata.buildFrom(empty).addSnapshot(offMain).build()))
        .isEqualTo(Evidence.UNDECIDED);
    assertThat(evidence(base)).isEqualTo(Evidence.LOST);
  }

  private Evidence evidence(TableMetadata table) {
    return Evidence.of(operation, Commit.fromJson(intent.toJson()), Optional.of(table));
  }

  private TableMetadata anotherWrite(TableMetadata table) {
    return commit(UUID.randomUUID(), table).applyTo(table);
  }

  private Commit commit(UUID id, TableMetadata table) {
    return new Signature(id, "ana", false)
        .sign(
            files.withEmptySnapshot(
                new Commit(List.of(new UpdateRequirement.AssertTableUUID(table.uuid())), List.of()),
                table));
  }
}
