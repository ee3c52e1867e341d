package io.junction.datasets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static org.awaitility.Awaitility.await;

import io.junction.client.Transaction;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.Outcome;
import io.junction.contract.QueryResult;
import io.junction.contract.RowsRequest;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.contract.Tenancy;
import io.junction.lab.Alone;
import io.junction.lab.Lake;
import io.junction.lab.Outside;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SystemTest
@Alone
class LoadsIT {
  private static final LoadRequest APPEND = LoadRequest.of("t", LoadMode.APPEND);

  Lake lake;

  @Test
  void eachModeLandsOnceWithItsCounts(@TempDir Path directory) throws IOException, SQLException {
    lake.ok(
        "CREATE TABLE t (id INT NOT NULL, `full name` STRING, amount DECIMAL(8,2))",
        "ALTER TABLE t SET IDENTIFIER FIELDS id");
    String saved = "\uFEFFFull Name;ID;Amount\r\n\r\n\"Zoë'); --\";1;1.234,5\r\nbo;2;\r\n";
    Path file = Files.writeString(directory.resolve("people.csv"), saved);

    Outside.Exit first = lake.outside().cli("load", "t", file.toString(), "--key", "k", "--json");
    assertThat(first.status()).as(first.err()).isZero();
    Statement append = Json.read(first.out(), Statement.class);
    assertThat(append.engine()).isEqualTo(Statement.WORKER_ENGINE);
    assertThat(append.affectedRows()).isEqualTo(new AffectedRows(2, 0, 0));

    LoadRequest upsert = LoadRequest.of("t", LoadMode.UPSERT);
    String changes = "{\"id\":2,\"amount\":7}\n{\"id\":3,\"amount\":0.5}\n";
    Statement dry = load(upsert.asDryRun(), changes, null);
    Statement dryAppend = load(APPEND.asDryRun(), changes, null);
    Statement capped = load(APPEND.withMaxAffectedRows(1), changes, null);
    assertThat(dry.outcome()).isEqualTo(Outcome.NO_OP);
    assertThat(dry.affectedRows()).isEqualTo(new AffectedRows(1, 1, 0));
    assertThat(capped.error().code()).isEqualTo(ErrorCode.TOO_MANY_ROWS);
    assertThat(dryAppend.affectedRows()).isEqualTo(new AffectedRows(2, 0, 0));
    assertThat(dry.result()).isEqualTo(dryAppend.result());
    assertThat(dry.result().columns())
        .extracting(QueryResult.Column::name)
        .containsExactly("id", "amount");
    assertThat(dry.result().rows()).hasToString("[[2, \"7.00\"], [3, \"0.50\"]]");
    assertThat(lake.client().await(dry.id()).result()).as("stored rows").isNull();
    assertThat(append.result()).isNull();
    awaitNoStrayFiles();
    Fault lost = lake.faceFaults().once(Match.commit("t"), FaultAction.dropRequest());
    Statement upserted = load(upsert, changes, null);
    lost.awaitFired();
    assertThat(upserted.attempts()).isEqualTo(2);
    assertThat(upserted.affectedRows()).isEqualTo(dry.affectedRows());
    List<String> merged = List.of("1|Zoë'); --|1234.50", "2|bo|7.00", "3|NULL|0.50");
    assertThat(lake.rows("t")).hasSameElementsAs(merged).hasSize(3);

    Statement replace = load(LoadRequest.of("t", LoadMode.REPLACE), "id\n9\n", null);
    assertThat(replace.affectedRows()).isEqualTo(new AffectedRows(1, 0, 3));
    assertThat(lake.rows("t")).containsExactly("9|NULL|NULL");
    lake.client().run(StatementRequest.undo(replace.id()), null);
    assertThat(lake.rows("t")).hasSameElementsAs(merged).hasSize(3);
    load(LoadRequest.of("t", LoadMode.REPLACE), "id\n", null);
    assertThat(lake.rows("t")).isEmpty();
    lake.assertInvariants();

    lake.ok("DROP TABLE t");
    Statement again = load(APPEND, saved, "k");
    assertThat(again.id()).isEqualTo(append.id());
    assertThat(again.replayed()).isTrue();
    assertThatThrownBy(() -> load(APPEND, saved + "cy;3;\r\n", "k"))
        .hasMessageContaining("idempotency-conflict");
    assertThat(count("uploads")).isZero();
  }

  @Test
  void aRefusedLoadLeavesNothing() throws SQLException {
    lake.ok("CREATE TABLE t (id INT, day DATE, note STRING)");
    // Long enough for a data file to be begun before the bad line is read.
    String late =
        "id,day,note\n"
            + ("1,2024-01-31," + "x".repeat(1_000) + "\n").repeat(5_000)
            + "2,01/02/2024,\n";
    Map.of(
            "", List.of(late, "Line 5002"),
            "?mode=upsert&key=id", List.of("id\n1\n2\n1\n", "line 4 has that of line 2"),
            "?mode=upsert", List.of("id\n1\n", "has no key"),
            "?mode=replace", List.of("\n", "empty"),
            "?mode=merge", List.of("id\n1\n", "append, replace, upsert"),
            "?key=id", List.of("id\n1\n", "mode=upsert"),
            "?dryrun=true", List.of("id\n1\n", "Unknown parameter"),
            "?dry_run", List.of("id\n1\n", "dry_run"))
        .forEach(
            (query, bodyAndMessage) -> {
              Outside.Answer answer =
                  lake.outside().post("/v1/tables/t/rows" + query, bodyAndMessage.get(0));
              assertThat(answer.status()).as("%s: %s", query, answer.body()).isEqualTo(400);
              assertThat(answer.json().path("detail").asText()).contains(bodyAndMessage.get(1));
            });
    Outside.Answer large =
        lake.outside().post("/v1/tables/t/rows?mode=upsert&key=id", "x".repeat((100 << 20) + 1));
    assertThat(large.status()).isEqualTo(413);
    assertThat(large.body()).contains("100 MiB, which is the limit for an upsert");

    // The gate comes before the file, whose errors would tell of the table's columns.
    byte[] wrong = "other\n1\n".getBytes(UTF_8);
    lake.client()
        .access()
        .grant(new Tenancy.Grant("writer", "TABLE_WRITE_DATA", null, "main.default.t"));
    assertThatThrownBy(() -> lake.client().asUser("stranger").tables().load(APPEND, wrong, null))
        .hasMessageContaining("unresolved-table");
    assertThatThrownBy(() -> lake.user("rea", "reader").tables().load(APPEND, wrong, null))
        .hasMessageContaining("not-authorized");
    assertThatThrownBy(
            () ->
                lake.client()
                    .asUser("writer")
                    .tables()
                    .load(LoadRequest.of("t", LoadMode.UPSERT, "id"), wrong, null))
        .hasMessageContaining("not-readable");
    assertThatThrownBy(() -> lake.sql("INSERT INTO t SELECT * FROM `upload+rows`"))
        .hasMessageContaining("unresolved-table");

    assertThat(lake.inspector().entries()).hasSize(1);
    assertThat(lake.inspector().snapshots("t")).isEmpty();
    assertThat(count("uploads")).isZero();
    awaitNoStrayFiles();
  }

  @Test
  void aFileThatIsTooLargeForSparkLandsOnceThoughSentTwice(@TempDir Path directory)
      throws IOException {
    lake.ok("CREATE TABLE t (id INT, note STRING) PARTITIONED BY (bucket(3, id))");
    // With -Dloads.rows=520000 it has nearly 2 GiB.
    int rows = Integer.getInteger("loads.rows", 26_000);
    Path file = directory.resolve("large.csv");
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write("id,note\n");
      for (int id = 1; id <= rows; id++) {
        out.write(id + "," + "%08d".formatted(id).repeat(512) + "\n");
      }
    }
    Supplier<Statement> send = () -> lake.client().tables().load(APPEND, file, "large").orThrow();

    CompletableFuture<Statement> twin =
        CompletableFuture.supplyAsync(send, task -> new Thread(task).start());
    assertThat(send.get().id()).isEqualTo(twin.join().id());

    assertThat(
            lake.rows(
                "t",
                "count(*), count(DISTINCT id), count_if(note = repeat(lpad(id, 8, '0'), 512))"))
        .containsExactly(rows + "|" + rows + "|" + rows);
    awaitNoStrayFiles();
    lake.writeOnSpark();
    assertThatThrownBy(() -> lake.client().tables().load(APPEND, file, null))
        .hasMessageContainingAll("too-large", "100 MiB", "writes_in_worker");
  }

  @Test
  void aLoadThatWaitsLandsOnlyIfItsFilesStillFit() {
    lake.ok("CREATE TABLE t (id INT, note STRING)");

    assertThat(loadBehind("ALTER TABLE t ADD COLUMN day DATE").error()).isNull();
    assertThat(loadBehind("ALTER TABLE t DROP COLUMN note").error())
        .returns(ErrorCode.CONFLICT, StatementError::code)
        .extracting(StatementError::message, STRING)
        .contains("`note` was dropped", "Send the file again");
    assertThat(lake.rows("t")).containsExactly("1|NULL");
    lake.ok("ALTER TABLE t ADD COLUMN note STRING");
    assertThat(loadBehind("REPLACE TABLE t (id DATE, note STRING)").error().code())
        .isEqualTo(ErrorCode.CONFLICT);

    assertThat(lake.rows("t")).isEmpty();
    awaitNoStrayFiles();
    lake.assertInvariants();
  }

  @Test
  void inATransactionAllAttemptsShareTheFiles() throws SQLException {
    lake.ok("CREATE TABLE t (id INT)");
    String transaction = lake.client().transactions().begin(null).id().toString();
    try (Connection db = lake.jdbc();
        var sql = db.createStatement()) {
      // The first attempt stages its commit, and fails before that counts.
      sql.execute(
          """
          CREATE FUNCTION junction.fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'planted'; END $$;
          CREATE TRIGGER planted BEFORE UPDATE OF staged ON junction.operations FOR EACH ROW
            WHEN (NEW.staged AND NEW.attempt = 1) EXECUTE FUNCTION junction.fail()
          """);
      try {
        assertThat(load(APPEND.inTransaction(transaction), "id\n1\n", null).orThrow().attempts())
            .isEqualTo(2);
      } finally {
        sql.execute("DROP FUNCTION junction.fail CASCADE");
      }
    }
    lake.client().transactions().commit(transaction).orThrow();
    try (Transaction rolledBack = lake.client().transactions().open()) {
      rolledBack.load(APPEND, "id\n2\n".getBytes(UTF_8), null);
    }

    awaitNoStrayFiles();
    lake.assertInvariants();
    assertThat(lake.rows("t")).containsExactly("1");
  }

  @Test
  void ratifySweepsAnUploadWhoseEntryNeverOpened() throws SQLException {
    try (Connection db = lake.jdbc();
        var sql = db.createStatement()) {
      sql.execute(
          "INSERT INTO junction.uploads VALUES (gen_random_uuid(), NULL, now() - interval '2 hours'), (gen_random_uuid(), NULL, now())");
      lake.admin().upkeep().ratify(true);
      assertThat(
              sql.executeUpdate(
                  "DELETE FROM junction.uploads WHERE created_at > now() - interval '1 hour'"))
          .isEqualTo(1);
    }
    assertThat(count("uploads")).isZero();
  }

  @Test
  void everyTypeComesBackFromItsOwnStream() throws IOException {
    lake.ok(
        """
        CREATE TABLE t TBLPROPERTIES ('format-version' = '3') AS SELECT -9223372036854775808 AS l, true AS b, CAST(0.1 AS FLOAT) AS f,
          CAST('-Infinity' AS DOUBLE) AS d, 12345678901234567890.123456789 AS `n.``:x`, ' "a"\\n😀\\0' AS s, DATE '0001-01-01' AS day,
          TIMESTAMP '1500-03-01 01:02:03.000004' AS ts, TIMESTAMP_NTZ '9999-12-31 23:59:59.999999' AS ntz, X'00FF' AS bin,
          array(1.5, NULL) AS list, map(7, DATE '2024-02-29') AS m, named_struct('it\\'s', X'01', 'in', map('k', array(1L))) AS st,
          parse_json('{"a":[1,"x"]}') AS v
        """);
    byte[] streamed;
    try (InputStream rows = lake.client().tables().stream("t", RowsRequest.ALL)) {
      streamed = rows.readAllBytes();
    }

    Statement load = lake.client().tables().load(APPEND, streamed, null);

    assertThat(load.error()).isNull();
    List<String> rows =
        lake.rows(
            "t",
            "to_json(struct(*), map('timestampFormat', 'y-M-d H:m:s.SSSSSS', 'timestampNTZFormat', 'y-M-d H:m:s.SSSSSS'))");
    assertThat(rows).hasSize(2).containsOnly(rows.get(0));
  }

  private Statement load(LoadRequest request, String file, @Nullable String key) {
    return lake.client().tables().load(request, file.getBytes(UTF_8), key);
  }

  /** A load whose file is read before a change of its table, and whose turn comes after. */
  private Statement loadBehind(String change) {
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement ahead = lake.start(change);
    held.awaitFired();
    byte[] file = "id,note\n1,a\n".getBytes(UTF_8);
    Statement load = lake.client().tables().startLoad(APPEND, file, change, Duration.ZERO);
    held.release();
    lake.await(ahead).orThrow();
    return lake.await(load);
  }

  private void awaitNoStrayFiles() {
    await()
        .untilAsserted(
            () -> {
              assertThat(lake.inspector().unreferencedFiles("t")).isEmpty();
              assertThat(count("upload_files")).isZero();
            });
  }

  private long count(String table) throws SQLException {
    try (Connection db = lake.jdbc();
        var sql = db.createStatement();
        ResultSet rows = sql.executeQuery("SELECT count(*) FROM junction." + table)) {
      rows.next();
      return rows.getLong(1);
    }
  }
}
