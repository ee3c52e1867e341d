package io.junction.service.maintenance;

import static io.junction.service.maintenance.CleanContract.when;
import static io.junction.service.maintenance.CleanedTable.NO_WAITS;
import static io.junction.service.maintenance.CleanedTable.data;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.Commit;
import io.junction.commit.MaintenanceEntries;
import io.junction.commit.MaintenanceEntry;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.past.SnapshotRecords;
import io.junction.ledger.query.Queries;
import io.junction.spark.DiskFileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.ImmutableGenericPartitionStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What keeps a file, besides the snapshots in its table's metadata. */
class CleanSparesTest {
  private static final TableIdentifier OTHER = TableIdentifier.of("db", "other");

  @TempDir static Path directory;
  private static CleanLake lake;

  private final CleanedTable table = lake.newTable();
  private final String file = table.write("data/a.parquet");

  @BeforeAll
  static void start() throws IOException {
    lake =
        new CleanLake(
            new Storage(
                directory.resolve("warehouse").toString(), null, DiskFileSystem.HADOOP_SETTINGS));
  }

  @AfterAll
  static void stop() throws IOException {
    lake.close();
  }

  @AfterEach
  void dropOther() {
    lake.db.update("DELETE FROM iceberg_tables WHERE table_name = 'other'");
  }

  @Test
  void aRecordedSnapshot() {
    Snapshot first = table.append(file);
    table.delete(file);
    var row =
        new SnapshotRecords.Row(
            first.snapshotId(), null, 1, 0, false, false, SnapshotParser.toJson(first));
    lake.get(SnapshotRecords.class).add(table.dataset().id(), List.of(row), List.of());
    table.expire(first);

    assertStaysUntil(
        () ->
            lake.get(SnapshotRecords.class)
                .forgetAll(table.dataset().id(), System.currentTimeMillis()));
  }

  @Test
  void anOperationThatWasOpenAtTheListingAndNoLaterOne() {
    MaintenanceEntry earlier = open("COMPACT");
    assertThat(table.clean().nextDue()).isNotNull();
    try (MaintenanceEntry later = open("COMPACT")) {
      assertStaysUntil(earlier::close);
      assertThat(later.renew()).isTrue();
    }
  }

  @Test
  void aRunningQuery() {
    UUID id = UUID.randomUUID();
    Queries queries = lake.get(Queries.class);
    queries.start(
        id,
        new Subject(lake.workspace, "ed"),
        "SELECT",
        "SELECT 1",
        Secret.mint(Secret.Kind.ATTEMPT),
        List.of(table.dataset().id()),
        Isolation.NONE);

    assertStaysUntil(() -> queries.succeedWithoutRows(id));
  }

  @Test
  void whatAnOpenTransactionHasStaged() {
    String metadata = table.write("metadata/staged-1.metadata.json");
    MaintenanceEntry transaction = open("TRANSACTION");
    lake.db.update("UPDATE operations SET staged = true WHERE id = ?", transaction.id());
    lake.db.update(
        "INSERT INTO staged_changes (transaction_id, statement_id, attempt, dataset_id, request, metadata_location) VALUES (?, ?, 1, ?, ?, ?)",
        transaction.id(),
        transaction.id(),
        table.dataset().id(),
        uncommittedAppend(),
        metadata);

    assertThat(table.clean().filesRemoved()).isZero();
    lake.db.update("UPDATE operations SET staged = false WHERE id = ?", transaction.id());
    assertStaysUntil(transaction::close);
  }

  @Test
  void anUnresolvedIntentOfARevokedAttempt() {
    try (MaintenanceEntry entry = open("COMMIT")) {
      String set = "UPDATE operations SET attempt_state = 'revoked', intent = ? WHERE id = ?";
      lake.db.update(set, "unresolved", entry.id());
      lake.db.update(
          "INSERT INTO intents (operation_id, position, dataset_id, earlier_snapshot_ids, request) VALUES (?, 0, ?, '{}', ?)",
          entry.id(),
          table.dataset().id(),
          uncommittedAppend());

      assertThat(table.clean().note()).isEqualTo("Deleted 0 files.");
      assertStaysUntil(
          () -> {
            lake.db.update("DELETE FROM intents WHERE operation_id = ?", entry.id());
            lake.db.update(set, "none", entry.id());
          });
    }
  }

  @Test
  void statisticsOfNoSnapshotUntilAnErasuresTrim() {
    table.append(table.write("data/b.parquet"));
    table.append(table.write("data/c.parquet"));
    table
        .upstream()
        .updateStatistics()
        .setStatistics(new GenericStatisticsFile(42, file, 1, 1, List.of()))
        .commit();

    assertStaysUntil(() -> lake.get(Trim.class).forgetAll(table.run(() -> true)));
  }

  @Test
  void statistics() {
    long head = table.append(table.write("data/b.parquet")).snapshotId();
    String sketches = table.write("metadata/sketches.stats");
    String partitions = table.write("metadata/partition-stats-1.parquet");
    table
        .face()
        .updateStatistics()
        .setStatistics(new GenericStatisticsFile(head, sketches, 1, 1, List.of()))
        .commit();
    table
        .face()
        .updatePartitionStatistics()
        .setPartitionStatistics(
            ImmutableGenericPartitionStatisticsFile.builder()
                .snapshotId(head)
                .path(partitions)
                .fileSizeInBytes(1)
                .build())
        .commit();

    table.clean();
    assertThat(table.has(sketches)).isTrue();
    table.face().updateStatistics().removeStatistics(head).commit();
    table.clean();
    assertThat(table.has(sketches)).isFalse();
    assertThat(table.has(partitions)).isTrue();
  }

  @Test
  void gcDisabledEvenAtTheLastMoment() {
    Runnable disable = () -> table.face().updateProperties().set("gc.enabled", "false").commit();

    assertThat(table.clean(NO_WAITS, when(this::anyCondemned, disable)).note())
        .contains("gc.enabled");
    assertThat(lake.get(Clean.class).refusal(table.dataset(), () -> true)).isPresent();
    assertThatThrownBy(() -> lake.get(Clean.class).now(table.run(() -> true), Instant.now()))
        .hasMessageContaining("gc.enabled=false");
    assertStaysUntil(() -> table.face().updateProperties().remove("gc.enabled").commit());
  }

  @Test
  void aCommitPastTheFaceBeforeTheLastCheck() {
    Runnable commit = () -> table.upstream().newFastAppend().appendFile(data(file)).commit();

    table.clean(NO_WAITS, when(this::anyCondemned, commit));

    assertThat(table.reached()).contains(file);
    table.assertWhole();
  }

  @Test
  void aNewerPassStopsAnOlderOne() {
    Runnable newer = () -> assertThat(table.clean().filesRemoved()).isEqualTo(1);

    assertThat(table.clean(NO_WAITS, when(this::anyCondemned, newer)).note()).contains("took over");
  }

  @Test
  void aTableInsideTheLocation() {
    other(table.face().location() + "/inner");
    assertStaysUntil(this::dropOther);
  }

  @Test
  void aTableThatStartsToNameAFileInAnOldSnapshot() {
    Table other = other(directory + "/" + UUID.randomUUID());
    other.newFastAppend().appendFile(data(other.location() + "/own.parquet")).commit();
    assertThat(lake.get(Clean.class).refusal(table.dataset(), () -> true)).isEmpty();
    other.newFastAppend().appendFile(data(file)).commit();
    other.newDelete().deleteFile(file).commit();

    assertThat(table.clean().note()).contains("another table").doesNotContain("db.other");
    assertStaysUntil(this::dropOther);
  }

  @Test
  void oneOfOurTablesThatWasGivenAFilePastTheFace() {
    CleanedTable other = lake.newTable();
    other.upstream().newFastAppend().appendFile(data(file)).commit();

    assertThat(table.clean().note()).contains("another table");
    assertThat(table.has(file)).isTrue();
  }

  @Test
  void anotherTableThatCannotBeReadUnlessItWasReadSinceTheListing() throws IOException {
    Table other = other(directory + "/" + UUID.randomUUID());
    other.newFastAppend().appendFile(data(other.location() + "/own.parquet")).commit();
    table.clean(new CleanWaits(Duration.ZERO, Duration.ofHours(1)), () -> true);
    assertThat(lake.get(Clean.class).refusal(table.dataset(), () -> true)).isEmpty();
    other.newFastAppend().appendFile(data(other.location() + "/next.parquet")).commit();
    other
        .io()
        .newOutputFile(other.currentSnapshot().manifestListLocation())
        .createOrOverwrite()
        .close();

    assertThat(table.clean().filesRemoved()).isEqualTo(1);
    String later = table.write("data/later.parquet");
    assertThatThrownBy(table::clean)
        .isInstanceOf(JunctionException.class)
        .hasMessageContaining("cannot read another");
    assertThat(table.has(later)).isTrue();
  }

  @Test
  void theNextMetadataFileAndEverythingOnceTheCatalogIsBehind() {
    String next = table.write("metadata/00001-next.metadata.json");
    assertThat(table.clean().filesRemoved()).isEqualTo(1);
    assertThat(table.has(next)).isTrue();

    table.write("metadata/00002-lost.metadata.json");
    String lost = table.write("data/lost.parquet");
    assertThat(table.clean().note()).contains("may have lost commits");
    assertThat(table.has(lost)).isTrue();
  }

  @Test
  void theRetentionSetsTheWaitsAndSpacesThePasses() {
    String retention = "UPDATE datasets SET retention_seconds = ? WHERE id = ?";
    Clean clean = lake.get(Clean.class);
    TaskRun scheduled = new TaskRun(table.dataset(), "ed", false, false, () -> true);
    lake.db.update(retention, Duration.ofDays(7).toSeconds(), table.dataset().id());

    assertThat(hoursUntil(clean.run(scheduled))).isEqualTo(71);
    assertThat(hoursUntil(clean.run(scheduled))).isEqualTo(23);
    lake.db.update(retention, 1, table.dataset().id());
    assertThat(clean.run(table.run(() -> true)).nextDue())
        .isBetween(Instant.now().plusSeconds(5), Instant.now().plusSeconds(40));
    lake.db.update(retention, null, table.dataset().id());
    lake.db.update("UPDATE workspaces SET retention_seconds = NULL");
    assertThat(clean.run(table.run(() -> true)).note()).contains("no retention");
    assertThat(table.has(file)).isTrue();
  }

  private static long hoursUntil(TaskResult result) {
    return Duration.between(Instant.now(), result.nextDue()).toHours();
  }

  private void assertStaysUntil(Runnable release) {
    table.clean();
    assertThat(table.has(file)).as("the file stays").isTrue();
    release.run();
    table.clean();
    assertThat(table.has(file)).as("the file stays for ever").isFalse();
  }

  private boolean anyCondemned() {
    return lake.db.one(
        Boolean.class,
        "SELECT count(*) > 0 FROM clean_candidates WHERE dataset_id = ? AND condemned",
        table.dataset().id());
  }

  private String uncommittedAppend() {
    TableMetadata base = lake.get(UpstreamGateway.class).load(table.dataset());
    Snapshot snapshot = table.face().newFastAppend().appendFile(data(file)).apply();
    return UpdateTableRequestParser.toJson(Commit.to(base).addingToMain(base, snapshot).request());
  }

  private MaintenanceEntry open(String verb) {
    return lake.get(MaintenanceEntries.class).open(table.dataset(), "ed", verb);
  }

  private static Table other(String location) {
    return lake.bypass.buildTable(OTHER, CleanLake.COLUMNS).withLocation(location).create();
  }
}
