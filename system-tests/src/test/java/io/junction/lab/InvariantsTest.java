package io.junction.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.Outcome;
import io.junction.lab.Violation.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.io.FilenameUtils;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The checker can fail: each broken promise is planted once and must be the only finding. */
class InvariantsTest {
  private final Namespace namespace = Namespace.of("ws");
  private final InMemoryCatalog catalog = new InMemoryCatalog();
  private final List<DatasetRow> datasets = new ArrayList<>();
  private final List<Entry> ledger = new ArrayList<>();
  private final List<IntentRow> intents = new ArrayList<>();
  private final List<Path> files = new ArrayList<>(List.of(Path.of("ds_1/data/a.parquet")));
  private PastSnapshots past = new PastSnapshots(dataset -> List.of(), dataset -> List.of());
  private Table table;
  private DatasetRow orders;

  @BeforeEach
  void oneGoodWrite() {
    catalog.initialize("test", Map.of());
    catalog.createNamespace(namespace);
    table = createTable("ds_1");
    orders = index("ds_1", "live");
    UUID id = UUID.randomUUID();
    enter(id, Outcome.COMMITTED, append(id, "ana"), true);
    assertThat(findings()).isEmpty();
  }

  @Test
  void anOpenEntry() {
    enter(UUID.randomUUID(), Outcome.OPEN, null, true);
    assertThat(findings()).containsExactly(Kind.OPEN_ENTRY);
  }

  @Test
  void anUnsignedSnapshotUnlessAnUnattributableEntryOwnsIt() {
    long snapshot = append(null, "ana");
    enter(UUID.randomUUID(), Outcome.COMMITTED, snapshot, true);
    assertThat(findings()).containsExactly(Kind.UNSIGNED_SNAPSHOT);
    enter(UUID.randomUUID(), Outcome.COMMITTED, snapshot, false);
    assertThat(findings()).isEmpty();
  }

  @Test
  void signaturesOfAnAbortedEntryAnUnknownOneAndAnotherPrincipal() {
    UUID aborted = UUID.randomUUID();
    enter(aborted, Outcome.ABORTED, append(aborted, "ana"), true);
    append(UUID.randomUUID(), "ana");
    UUID misnamed = UUID.randomUUID();
    enter(misnamed, Outcome.COMMITTED, append(misnamed, "bo"), true);
    assertThat(findings()).hasSize(3).containsOnly(Kind.WRONG_SIGNATURE);
  }

  @Test
  void aWriteThatLandedTwice() {
    append(ledger.get(0).id(), "ana");
    assertThat(findings()).containsExactly(Kind.SIGNED_TWICE);
  }

  @Test
  void aTransactionHasExactlyTheSnapshotsOfItsIntents() {
    UUID id = UUID.randomUUID();
    enter(id, Outcome.COMMITTED, null, true);
    intents.add(new IntentRow(id, orders.id(), List.of(append(id, "ana"), append(id, "ana"))));
    assertThat(findings()).isEmpty();

    append(id, "ana");
    createTable("ds_2");
    intents.add(new IntentRow(id, index("ds_2", "live").id(), List.of(7L)));
    assertThat(findings()).containsExactly(Kind.SIGNED_TWICE, Kind.LOST_SNAPSHOT);
  }

  @Test
  void aCommittedEntryWhoseSnapshotNeverLanded() {
    enter(UUID.randomUUID(), Outcome.COMMITTED, 9007199254740993L, true);
    assertThat(findings()).containsExactly(Kind.LOST_SNAPSHOT);
  }

  @Test
  void anExpiredSnapshotIsNotLost() {
    long first = table.currentSnapshot().snapshotId();
    UUID id = UUID.randomUUID();
    enter(id, Outcome.COMMITTED, append(id, "ana"), true);
    table.expireSnapshots().expireSnapshotId(first).commit();
    assertThat(table.snapshot(first)).isNull();
    assertThat(findings()).isEmpty();
  }

  @Test
  void aSnapshotThatHasLeftTheMetadataIsJudgedByItsRecord() {
    Snapshot doubled = table.snapshot(append(ledger.get(0).id(), "ana"));
    UUID id = UUID.randomUUID();
    enter(id, Outcome.COMMITTED, append(id, "ana"), true);
    trim(doubled);
    past = new PastSnapshots(dataset -> List.of(), dataset -> List.of(doubled));
    assertThat(findings()).containsExactly(Kind.SIGNED_TWICE);

    table.io().deleteFile(doubled.manifestListLocation());
    assertThat(findings()).containsExactly(Kind.SIGNED_TWICE);
    past = new PastSnapshots(dataset -> List.of(doubled), dataset -> List.of());
    assertThat(findings()).containsExactly(Kind.SIGNED_TWICE, Kind.MISSING_FILE);
  }

  @Test
  void aFileIsUnreachedOnceNoSnapshotOrRecordHasIt() {
    Snapshot first = table.currentSnapshot();
    append(UUID.randomUUID(), "ana");
    Path list = Path.of(FilenameUtils.getName(first.manifestListLocation()));
    Path checksum = Path.of("." + list + ".crc");
    Path orphan = Path.of("orphan.parquet");
    List<Path> stored = List.of(list, checksum, orphan);
    assertThat(TableFiles.unreferenced(table, List.of(), stored)).containsExactly(orphan);

    trim(first);
    assertThat(TableFiles.unreferenced(table, List.of(first), stored)).containsExactly(orphan);
    assertThat(TableFiles.unreferenced(table, List.of(), stored)).isEqualTo(stored);
  }

  @ParameterizedTest
  @ValueSource(strings = {"list", "manifest", "data"})
  void aMissingFile(String which) throws IOException {
    Snapshot snapshot = table.currentSnapshot();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      table
          .io()
          .deleteFile(
              switch (which) {
                case "list" -> snapshot.manifestListLocation();
                case "manifest" -> snapshot.allManifests(table.io()).get(0).path();
                default -> tasks.iterator().next().file().location();
              });
    }
    assertThat(findings()).containsExactly(Kind.MISSING_FILE);
  }

  @Test
  void leftoversOfCreation() {
    index("ds_2", "pending");
    index("ds_3", "live");
    index("ds_4", "dropped");
    createTable("ds_5");
    files.add(Path.of("ds_6/data/a.parquet"));
    assertThat(findings())
        .containsExactly(Kind.HALF_MADE, Kind.PHANTOM, Kind.ORPHAN, Kind.STRAY_FILES);
  }

  private List<Kind> findings() {
    return Invariants.check(
            datasets, ledger, intents, catalog, past, catalog.listTables(namespace), files)
        .stream()
        .map(Violation::kind)
        .toList();
  }

  private void trim(Snapshot snapshot) {
    table
        .expireSnapshots()
        .expireSnapshotId(snapshot.snapshotId())
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
        .commit();
  }

  private Table createTable(String name) {
    Schema schema = new Schema(Types.NestedField.required(1, "id", Types.IntegerType.get()));
    return catalog.createTable(TableIdentifier.of(namespace, name), schema);
  }

  private DatasetRow index(String name, String state) {
    TableIdentifier upstream = TableIdentifier.of(namespace, name);
    DatasetRow dataset =
        new DatasetRow(
            UUID.randomUUID(), "main", "default", name, state, upstream, false, Instant.EPOCH);
    datasets.add(dataset);
    return dataset;
  }

  private void enter(UUID id, Outcome outcome, Long snapshot, boolean attributable) {
    ledger.add(
        new Entry(
            id,
            orders.id(),
            "ana",
            null,
            "INSERT",
            outcome,
            snapshot,
            attributable,
            null,
            Instant.EPOCH,
            null));
  }

  private long append(UUID operation, String principal) {
    String location = table.location() + "/data/" + UUID.randomUUID() + ".parquet";
    ((InMemoryFileIO) table.io()).addFile(location, new byte[1]);
    AppendFiles append =
        table
            .newFastAppend()
            .appendFile(
                DataFiles.builder(table.spec())
                    .withPath(location)
                    .withFileSizeInBytes(1)
                    .withRecordCount(1)
                    .build());
    if (operation != null) {
      append.set("carbon.operation-id", operation.toString()).set("carbon.principal", principal);
    }
    append.commit();
    return table.currentSnapshot().snapshotId();
  }
}
