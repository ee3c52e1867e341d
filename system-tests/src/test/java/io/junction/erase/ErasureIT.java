package io.junction.erase;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.junction.client.JunctionClient;
import io.junction.contract.EraseRequest;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.Outcome;
import io.junction.contract.Receipt;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Upkeep;
import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import io.junction.lab.Violation;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import io.junction.protocol.WorkflowIds;
import io.junction.starter.Caller;
import io.junction.starter.Junction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.GenericBlobMetadata;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinCompressionCodec;
import org.apache.iceberg.puffin.PuffinWriter;
import org.apache.iceberg.types.Types;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A value is planted, found, erased, and searched for again. */
@SystemTest
@SuppressWarnings("NullAway.Init")
class ErasureIT {
  Lake lake;
  private final SoftAssertions soft = new SoftAssertions();
  private JunctionClient client;
  private ValueSearch search;

  @BeforeEach
  void chooseAValue() {
    client = lake.client();
    search = new ValueSearch(lake);
  }

  @AfterEach
  void reportTheMisses() {
    soft.assertAll();
  }

  @Test
  void aValueIsGoneFromEverywhereThatItWent() throws Exception {
    ok(
        """
        CREATE TABLE people (id INT, email STRING) PARTITIONED BY (email) TBLPROPERTIES (
          'write.delete.mode' = 'merge-on-read', 'write.summary.partition-limit' = '10')
        """);
    ok("CREATE TABLE other (id INT)");
    Statement unrelated = lake.ok("INSERT INTO other VALUES (4711)");
    StatementRequest insert = request("INSERT INTO people VALUES (1, '@'), (2, '@'), (3, 'bo')");
    Statement inserted = client.run(insert, "first").orThrow();
    plantInStatements(insert);
    ok("CREATE TABLE ids AS SELECT id FROM people WHERE email = '@'");
    ok("CREATE VIEW few AS SELECT * FROM ids");
    ok("DELETE FROM people WHERE id = 1");
    plantInStorage();
    plantInAnUploadThatNeverOpened();
    Statement open = begin();
    client.run(request("INSERT INTO people VALUES (9, '@')").inTransaction("" + open.id()), null);
    soft.assertThat(search.places())
        .contains(
            "path",
            "file parquet",
            "file avro",
            "file json",
            "file stats",
            "file tmp",
            "junction.operations.sql",
            "junction.operations.request",
            "junction.operations.error",
            "junction.queries.sql",
            "junction.queries.error",
            "junction.query_pages.rows",
            "junction.staged_changes.request",
            "junction.upload_chunks.rows",
            "history Write",
            "history Status")
        .noneMatch(place -> place.startsWith("log"));
    soft.assertThat(Files.readString(lake.stack().spark().log(), ISO_8859_1))
        .contains("SparkNumberFormatException");

    EraseRequest erase = EraseRequest.of("people", "email = '" + search.value + "' -- a comment");
    Statement preview = client.tables().erase(erase, null).orThrow();
    soft.assertThat(preview.outcome()).isEqualTo(Outcome.NO_OP);
    soft.assertThat(lake.rows("people", "id"))
        .containsExactlyInAnyOrder("2", "3", "4", "5", "6", "7");
    Statement erased = client.tables().erase(erase.applied(), "erase").orThrow();

    soft.assertThat(search.places()).isEmpty();
    soft.assertThat(lake.rows("people")).containsExactlyInAnyOrder("3|bo", "5|cy");
    soft.assertThat(receipt(preview).stage()).isEqualTo(Receipt.Stage.PREVIEW);
    soft.assertThat(receipt(erased).stage()).isEqualTo(Receipt.Stage.FINISHED);
    for (Receipt receipt : List.of(receipt(preview), receipt(erased))) {
      soft.assertThat(receipt.rows()).isEqualTo(4);
      soft.assertThat(receipt.refs()).containsExactly("audit", "yesterday");
      soft.assertThat(receipt.transactions()).containsExactly(open.id());
      soft.assertThat(receipt.derived())
          .containsExactly(
              new Receipt.Derived("main.default.few", true, false),
              new Receipt.Derived("main.default.ids", false, false));
      soft.assertThat(List.of(receipt.snapshots(), receipt.entries(), receipt.results()))
          .allMatch(count -> count > 0);
    }
    soft.assertThat(lake.await(open).state()).isEqualTo(State.CANCELLED);

    Statement resent = client.run(insert, "first");
    soft.assertThat(resent.replayed()).isTrue();
    soft.assertThat(resent)
        .usingRecursiveComparison()
        .ignoringFields("sql", "replayed")
        .isEqualTo(inserted);
    soft.assertThat(resent.sql()).contains(erased.id().toString()).containsPattern("[0-9a-f]{64}");
    soft.assertThat(client.tables().erase(erase.applied(), "erase").id()).isEqualTo(erased.id());
    soft.assertThatThrownBy(() -> client.undo(receipt(erased).deletes().get(0)).orThrow())
        .hasMessageMatching("(?s).*(expired|retention|no longer|erase).*");
    soft.assertThat(lake.query("SELECT count(*) FROM people")).containsExactly("2");
    soft.assertThat(lake.await(unrelated)).isEqualTo(unrelated);
    soft.assertThat(lake.temporal().fetchHistory(WorkflowIds.of(unrelated.id())).getEvents())
        .isNotEmpty();
    soft.assertThat(lake.rows("other")).containsExactlyInAnyOrder("4711", "14");
    soft.assertThat(lake.inspector().violations())
        .extracting(Violation::kind)
        .isSubsetOf(Violation.Kind.LOST_SNAPSHOT);
    soft.assertThat(search.places()).isEmpty();
  }

  @Test
  void rowsThatOnlyDeletionVectorsAndOldSnapshotsHoldGoBesideOtherWrites() {
    ok(
        """
        CREATE TABLE people (id INT, email STRING) TBLPROPERTIES ('format-version' = '3',
          'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read')
        """);
    ok("INSERT INTO people SELECT /*+ COALESCE(1) */ * FROM VALUES (1, '@'), (2, '@'), (3, 'bo')");
    ok("DELETE FROM people WHERE id = 1");
    ok("UPDATE people SET email = 'gone' WHERE id = 2");
    soft.assertThat(search.places()).contains("file parquet", "file avro");
    AtomicBoolean erasing = new AtomicBoolean(true);
    CompletableFuture<Integer> appends =
        CompletableFuture.supplyAsync(
            () -> {
              int count = 0;
              for (; erasing.get(); count++) {
                lake.ok("INSERT INTO people VALUES (0, 'new')");
              }
              return count;
            },
            work -> new Thread(work).start());

    Statement erased;
    try {
      erased = client.tables().erase(byParameter(), null).orThrow();
    } finally {
      erasing.set(false);
    }

    int appended = appends.join();
    soft.assertThat(lake.query("SELECT email, count(*) FROM people GROUP BY 1"))
        .containsExactlyInAnyOrder("gone|1", "bo|1", "new|" + appended);
    soft.assertThat(receipt(erased).rows()).isZero();
    soft.assertThat(search.places()).isEmpty();
  }

  @Test
  void aRestoreOrACopyOfAnOldSnapshotDoesNotBringTheRowsBack() {
    ok("CREATE TABLE people AS SELECT * FROM VALUES (1, '@'), (2, 'bo') AS v (id, email)");
    long first = lake.inspector().table("people").currentSnapshot().snapshotId();
    Fault delete = lake.faceFaults().once(Match.commit("people"), FaultAction.holdRequest());
    Statement erase = client.tables().startErase(byParameter(), "erase", Duration.ZERO);
    delete.awaitFired();
    Statement restore =
        client.start(StatementRequest.restore("people", first), "restore", Duration.ZERO);
    delete.release();

    soft.assertThat(lake.await(restore).outcome()).isEqualTo(Outcome.COMMITTED);
    soft.assertThat(receipt(lake.await(erase).orThrow()).deletes()).hasSize(2);
    soft.assertThat(lake.rows("people")).containsExactly("2|bo");
    soft.assertThat(search.places()).isEmpty();

    long second = Objects.requireNonNull(ok("INSERT INTO people VALUES (3, '@')").snapshotId());
    delete = lake.faceFaults().once(Match.commit("people"), FaultAction.holdRequest());
    erase = client.tables().startErase(byParameter(), "again", Duration.ZERO);
    delete.awaitFired();
    Statement copy = lake.start("INSERT INTO people SELECT * FROM people VERSION AS OF " + second);
    delete.release();

    soft.assertThat(lake.await(copy).outcome()).isEqualTo(Outcome.COMMITTED);
    soft.assertThat(receipt(lake.await(erase).orThrow()).deletes()).hasSize(2);
    soft.assertThat(lake.rows("people")).containsExactly("2|bo", "2|bo");
    soft.assertThat(search.places()).isEmpty();
  }

  @Test
  void onlyAnOwnerErasesAndOnlyByOneCondition() {
    ok("CREATE TABLE people AS SELECT 1 AS id, 'bo' AS email");
    ok("CREATE TABLE kept (id INT) TBLPROPERTIES ('gc.enabled' = 'false')");
    ok("CREATE VIEW v AS SELECT * FROM people");
    for (String where :
        List.of(
            "id = 2; DROP TABLE people",
            "id = 1;",
            "id = 2) OR (true",
            "id = 2) UNION SELECT (1",
            "id = 1 /*",
            "id = 1 LIMIT 1",
            "id IN (SELECT max(id) FROM people)",
            "id = '\0'",
            " ")) {
      soft.assertThatThrownBy(() -> erase(client, "people", where))
          .as(where)
          .hasMessageContainingAll("invalid-request", "\"where\"");
    }
    soft.assertThatThrownBy(() -> erase(client, "people", "id = :id")).hasMessageContaining(":id");
    soft.assertThatThrownBy(() -> erase(lake.user("bo", "editor"), "people", "true"))
        .hasMessageContaining("lacks the role owner");
    soft.assertThatThrownBy(() -> erase(client, "v", "true")).hasMessageContaining("is a view");
    soft.assertThatThrownBy(() -> erase(client, "kept", "true")).hasMessageContaining("gc.enabled");

    Statement failed = erase(client, "people", "nope = 1");

    soft.assertThat(String.valueOf(failed.error())).contains("did not finish", "nope");
    soft.assertThat(receipt(failed).stage()).isEqualTo(Receipt.Stage.STARTED);
    soft.assertThat(lake.rows("people")).containsExactly("1|bo");
  }

  @Test
  void anAdoptedTableWithFilesOutOfReachKeepsItsRows() {
    TableIdentifier legacy = TableIdentifier.of("legacy" + lake.name(), "people");
    lake.lab().upstream().createNamespace(legacy.namespace());
    lake.lab()
        .upstream()
        .buildTable(
            legacy, new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get())))
        .withProperty("write.data.path", lake.stack().directory().resolve(lake.name()).toString())
        .create();
    lake.admin()
        .upkeep()
        .adopt(lake.name(), List.of(new Upkeep.Adoption(legacy.toString(), "people")), true);
    ok("INSERT INTO people VALUES (1)");

    Statement failed = erase(client, "people", "id = 1");

    soft.assertThat(String.valueOf(failed.error())).contains("outside its location");
    soft.assertThat(lake.rows("people")).containsExactly("1");
  }

  private void plantInStatements(StatementRequest insert) {
    client.run(withValue("INSERT INTO people VALUES (4, :email)"), null).orThrow();
    byte[] file = "id,email\n5,cy\n6,%s\n".formatted(search.value).getBytes(UTF_8);
    client.tables().load(LoadRequest.of("people", LoadMode.APPEND), file, null).orThrow();
    assertThat(lake.query("SELECT email FROM people WHERE id = 4")).containsExactly(search.value);
    String failing = "SELECT cast(email AS INT), email FROM people WHERE id = 4";
    for (String sql : List.of(failing, "INSERT INTO people " + failing)) {
      assertThat(String.valueOf(lake.sql(sql).error())).contains(search.value);
    }
    ok("SELECT * FROM other JOIN people USING (id) WHERE email = '@'");
    // The first statement of each has the value, and does not use the table.
    String script = "INSERT INTO other VALUES (length(:email)); ";
    client
        .run(withValue("BEGIN; " + script + "INSERT INTO people VALUES (7, :email); COMMIT"), null)
        .orThrow();
    client.run(withValue("BEGIN; SELECT raise_error(:email); SELECT * FROM people; COMMIT"), null);

    Statement dropped = begin();
    client
        .run(request("INSERT INTO people VALUES (8, '@')").inTransaction("" + dropped.id()), null)
        .orThrow();
    client.cancel(dropped.id());

    try (Junction junction = Junction.connect(lake.stack().temporalAddress())) {
      Caller owner = junction.as(lake.name(), Lake.OWNER);
      assertThat(owner.write(insert.sql(), "first").replayed()).isTrue();
      assertThatThrownBy(() -> owner.write(request("INSERT INTO peple SELECT '@'").sql(), "typo"))
          .hasMessageContaining("peple");
      Statement failed = lake.sql("INSERT INTO people " + failing);
      assertThat(String.valueOf(owner.status(failed.id()).error())).contains(search.value);
    }
    await().until(() -> lake.inspector().runningWrites().isEmpty());
  }

  /** A tag, a branch, a compressed statistics file and an orphan, all past Junction. */
  private void plantInStorage() throws IOException {
    Table table = lake.inspector().table("people");
    Snapshot head = table.currentSnapshot();
    String statistics = table.location() + "/metadata/sketch.stats";
    PuffinWriter puffin = Puffin.write(table.io().newOutputFile(statistics)).build();
    try (puffin) {
      puffin.add(
          new Blob(
              "sample",
              List.of(2),
              head.snapshotId(),
              head.sequenceNumber(),
              UTF_8.encode(search.value.repeat(20)),
              PuffinCompressionCodec.ZSTD,
              Map.of()));
    }
    table
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                head.snapshotId(),
                statistics,
                puffin.fileSize(),
                puffin.footerSize(),
                GenericBlobMetadata.from(puffin.writtenBlobsMetadata())))
        .commit();
    table
        .manageSnapshots()
        .createTag("yesterday", head.parentId())
        .createBranch("audit", head.snapshotId())
        .commit();
    Path directory = lake.inspector().directory().resolve(lake.upstreamName("people"));
    Files.writeString(directory.resolve("data/orphan.tmp"), search.value);
  }

  /** What a worker leaves that dies between taking a file and starting its workflow. */
  private void plantInAnUploadThatNeverOpened() throws SQLException {
    try (Connection connection = lake.jdbc();
        PreparedStatement insert =
            connection.prepareStatement(
                """
                WITH upload AS (INSERT INTO junction.uploads (operation_id, dataset_id) VALUES (?, ?) RETURNING operation_id)
                INSERT INTO junction.upload_chunks SELECT operation_id, 0, ? FROM upload
                """)) {
      insert.setObject(1, UUID.randomUUID());
      insert.setObject(2, lake.inspector().dataset("people").id());
      insert.setBytes(3, search.value.getBytes(UTF_8));
      insert.execute();
    }
  }

  private Statement begin() {
    return client.start(StatementRequest.begin(null), UUID.randomUUID().toString(), Duration.ZERO);
  }

  private EraseRequest byParameter() {
    return EraseRequest.of("people", "email = :email")
        .withParameters(Map.of("email", search.value))
        .applied();
  }

  private static Statement erase(JunctionClient client, String table, String where) {
    return client.tables().erase(EraseRequest.of(table, where).applied(), null);
  }

  private Statement ok(String sql) {
    return lake.ok(request(sql).sql());
  }

  /** An {@code @} stands for the value. */
  private StatementRequest request(String sql) {
    return StatementRequest.of(sql.replace("@", search.value));
  }

  private StatementRequest withValue(String sql) {
    return StatementRequest.of(sql).withParameters(Map.of("email", search.value));
  }

  static Receipt receipt(Statement erasure) {
    return Objects.requireNonNull(erasure.receipt());
  }
}
