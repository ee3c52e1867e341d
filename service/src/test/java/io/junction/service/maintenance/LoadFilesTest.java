package io.junction.service.maintenance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.MaintenanceEntries;
import io.junction.commit.Settlement;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.FileOptions;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadMode;
import io.junction.contract.Origin;
import io.junction.contract.Proof;
import io.junction.contract.Task;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import io.junction.service.load.AbandonedFiles;
import io.junction.service.load.LoadFiles;
import io.junction.service.load.Loads;
import io.junction.service.load.ReceivedFile;
import io.junction.spark.DiskFileSystem;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.NullInputStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A load's data files, from before its entry opens until they are the table's or are deleted. */
class LoadFilesTest {
  /** More than the reader can be ahead of the writer, so that a file has begun. */
  private static final String MANY_ROWS = "id\n" + "1234567\n".repeat(100_000);

  @TempDir static Path directory;
  private static CleanLake lake;

  private final CleanedTable table = lake.newTable();
  private final AbandonedFiles abandoned = lake.get(AbandonedFiles.class);
  private final UUID id = UUID.randomUUID();

  @BeforeAll
  static void start() throws IOException {
    lake =
        new CleanLake(
            new Storage(
                directory.resolve("warehouse").toString(), null, DiskFileSystem.HADOOP_SETTINGS));
  }

  /** Small files are there while rows are still being read. */
  @BeforeEach
  void writeSmallFiles() {
    table.face().updateProperties().set("write.target-file-size-bytes", "40000").commit();
  }

  @AfterAll
  static void stop() throws IOException {
    lake.close();
  }

  @Test
  void cleanSparesThemWhileTheyAreWrittenAndAfter() {
    stage(
        id,
        andThen(
            () -> {
              assertThat(dataFiles()).isNotEmpty();
              table.clean();
            }));
    table.clean();

    List<DataFile> files = claim(id);
    assertThat(files).allMatch(file -> table.has(file.location()));
    assertThat(files.stream().mapToLong(DataFile::recordCount).sum()).isEqualTo(100_000);
  }

  @Test
  void aFaultLateInTheFileLeavesNone() {
    assertThatThrownBy(() -> stage(id, MANY_ROWS + "x\n")).hasMessageContaining("Line 100002");

    assertNoneLeft();
  }

  @Test
  void thoseOfALoadThatLostItsKeyGoAtOnce() {
    stage(id, "id\n1\n");
    assertThat(dataFiles()).hasSize(1);

    lake.get(Loads.class).discard(id);

    assertNoneLeft();
  }

  @Test
  void thoseOfALoadThatNeverOpenedGoAfterAnHour() {
    stage(id, "id\n1\n");
    abandoned.sweep(() -> {});
    assertThat(dataFiles()).hasSize(1);

    sweepLater();

    assertNoneLeft();
    assertThat(lake.get(LoadFiles.class).claim(id)).isEmpty();
  }

  @Test
  void nothingTakesThemFromAnAttempt() {
    stage(id, "id\n1\n");
    claim(id);

    lake.get(Loads.class).discard(id);
    abandoned.erase(table.dataset(), Instant.now().plusSeconds(60), () -> {});
    sweepLater();

    assertThat(claim(id)).hasSize(1);
  }

  @Test
  void aRestoredLedgerDoesNotKnowThatTheyLanded() {
    stage(id, "id\n1\n");
    lake.db.update("UPDATE datasets SET recovered_at = now() WHERE id = ?", table.dataset().id());

    sweepLater();

    assertThat(dataFiles()).hasSize(1);
    assertThat(noted()).isZero();
  }

  @Test
  void anErasureEndsALoadThatIsStillBeingRead() {
    Runnable erase =
        () -> {
          List<String> before = dataFiles();
          abandoned.erase(table.dataset(), Instant.now().plusSeconds(60), () -> {});
          assertThat(before).isNotEmpty().noneMatch(table::has);
        };

    assertThatThrownBy(() -> stage(id, andThen(erase)))
        .hasMessageContainingAll("conflict", "rows were erased");

    assertNoneLeft();
  }

  @Test
  void aStagedLoadThatAnErasureRemovesIsNotToBeSentAgain() {
    stage(id, "id\n1\n");

    abandoned.erase(table.dataset(), Instant.now().plusSeconds(60), () -> {});

    assertNoneLeft();
    assertThat(lake.get(LoadFiles.class).claim(id)).isEmpty();
    assertThatThrownBy(() -> lake.get(Loads.class).staged(id))
        .hasMessageContaining("rows were erased")
        .isInstanceOfSatisfying(
            JunctionException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.CONFLICT));
  }

  @ParameterizedTest
  @CsvSource({
    "aborted, FENCE, false, 0",
    "no_op, FENCE, false, 0",
    "aborted, OPERATOR, false, 1",
    "committed, CATALOG, false, 1",
    "open, FENCE, true, 1"
  })
  void onlyAProofThatNothingLandedDeletesThem(
      String outcome, Proof.Kind proof, boolean staged, int left) {
    UUID entry = open();
    stage(entry, "id\n1\n");
    claim(entry);

    lake.db.update(
        "UPDATE operations SET outcome = ?, proof = ?, staged = ?, attempt_state = 'revoked' WHERE id = ?",
        outcome,
        new Proof(proof, ""),
        staged,
        entry);
    abandoned.sweep(() -> {});

    assertThat(dataFiles()).hasSize(left);
    assertThat(noted()).isZero();
  }

  @Test
  void theyAreNotCommittedOnceOneIsMissing() {
    stage(id, "id\n1\n");
    dataFiles().forEach(lake.storage.io()::deleteFile);

    assertThatThrownBy(() -> claim(id)).hasMessageContaining("no longer staged");
  }

  @Test
  void theyFollowTheTableAsFarAsTheyCan() {
    table.face().updateSpec().addField("id").commit();
    stage(id, "id\n1\n\n2\n");

    table.face().updateSchema().addColumn("note", Types.StringType.get()).commit();
    table.face().updateSpec().removeField("id").commit();
    assertThat(claim(id))
        .extracting(file -> file.partition().get(0, Integer.class))
        .containsExactlyInAnyOrder(1, 2);

    table.upstream().updateSchema().allowIncompatibleChanges().requireColumn("note").commit();
    assertThatThrownBy(() -> claim(id)).hasMessageContainingAll("conflict", "`note`", "NULL");
  }

  @Test
  void aTransactionDoesNotDeleteThemWithAnAttemptThatFailed() {
    UUID transaction = open();
    UUID statement = open();
    stage(statement, "id\n1\n");
    Snapshot failed = table.upstream().newFastAppend().appendFile(claim(statement).get(0)).apply();
    lake.db.update(
        """
        INSERT INTO staged_changes (transaction_id, statement_id, attempt, dataset_id, request, metadata_location)
        SELECT ?, id, attempt - 1, dataset_id, ?, ? FROM operations WHERE id = ?
        """,
        transaction,
        UpdateTableRequestParser.toJson(
            new UpdateTableRequest(List.of(), List.of(new MetadataUpdate.AddSnapshot(failed)))),
        table.write("metadata/staged-1.metadata.json"),
        statement);
    lake.db.update("UPDATE operations SET staged = true WHERE id = ?", statement);
    lake.db.update(
        "UPDATE operations SET action = 'transaction', outcome = 'committed', proof = ?, attempt_state = 'revoked' WHERE id = ?",
        new Proof(Proof.Kind.CATALOG, ""),
        transaction);

    lake.get(Settlement.class).compensate(transaction);

    assertThat(table.has(failed.manifestListLocation())).isFalse();
    assertThat(dataFiles()).hasSize(1);
  }

  private UUID open() {
    return lake.get(MaintenanceEntries.class).open(table.dataset(), "ed", "INSERT").id();
  }

  private void sweepLater() {
    lake.db.update(
        "UPDATE uploads SET created_at = now() - interval '2 hours' WHERE operation_id = ?", id);
    abandoned.sweep(() -> {});
  }

  private void assertNoneLeft() {
    assertThat(dataFiles()).isEmpty();
    assertThat(noted()).isZero();
  }

  private List<String> dataFiles() {
    return table.stored().stream().filter(file -> file.endsWith(".parquet")).toList();
  }

  private long noted() {
    return lake.db.one(
        Long.class, "SELECT count(*) FROM upload_files WHERE dataset_id = ?", table.dataset().id());
  }

  private List<DataFile> claim(UUID load) {
    LoadFiles files = lake.get(LoadFiles.class);
    return files.files(
        load,
        files.claim(load).orElseThrow(),
        "t",
        lake.get(UpstreamGateway.class).load(table.dataset()));
  }

  /** Many rows, whose reader does something when it has reached their end. */
  private static IOSupplier<InputStream> andThen(Runnable action) {
    return () ->
        new SequenceInputStream(
            new ByteArrayInputStream(MANY_ROWS.getBytes(UTF_8)),
            new NullInputStream() {
              @Override
              public int read(byte[] bytes, int offset, int length) {
                action.run();
                return -1;
              }
            });
  }

  private void stage(UUID load, String rows) {
    stage(load, () -> new ByteArrayInputStream(rows.getBytes(UTF_8)));
  }

  private void stage(UUID load, IOSupplier<InputStream> rows) {
    UUID target = table.dataset().id();
    lake.get(Loads.class)
        .stage(
            load,
            new Plan("INSERT", Action.WRITE_DATA, "t", target, target, true, List.of())
                .inWorker(true),
            new Task.Load("t", LoadMode.APPEND, List.of(), FileOptions.NONE, "", Origin.NONE),
            new ReceivedFile(rows, 1),
            /* first= */ null);
  }
}
