package io.junction.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.client.JunctionClient;
import io.junction.client.Transaction;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.MaintenanceTask;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.Inspector;
import io.junction.lab.Lab;
import io.junction.lab.Lake;
import io.junction.lab.Needs;
import io.junction.lab.OwnStack;
import io.junction.lab.Setup;
import io.junction.lab.Tools;
import io.junction.local.Build;
import io.junction.local.DataDirectory;
import io.junction.local.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The two procedures of docs/backup.md, on a stack of its own. */
@OwnStack
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BackupIT {
  private static final Path ROOT = Build.root().resolve("system-tests/target/backup");
  private static final Path ORIGINAL = ROOT.resolve("original");
  private static final Path RECOVERED = ROOT.resolve("recovered elsewhere");
  private static final Path FILE = ROOT.resolve("backup.zip");

  private static Lab lab;
  private static String workspace;
  private static String token;

  @BeforeAll
  static void start() {
    DataDirectory.deleteTree(ROOT);
    lab = new Lab(ORIGINAL);
    lab.use(Setup.USUAL);
    Lake lake = lab.newLake("backup");
    workspace = lake.name();
    token = lake.token();
  }

  @AfterAll
  static void stop() {
    lab.close();
  }

  @Test
  @Order(1)
  void aRunningStackIsRecoveredElsewhereAndNeedsNothingOfTheOriginal() throws IOException {
    ok("CREATE TABLE busy (id INT)", null);
    ok("CREATE TABLE t (id INT) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')", null);
    String rows = "INSERT INTO t SELECT /*+ COALESCE(1) */ * FROM VALUES (1), (2), (3)";
    Statement insert = ok(rows, "insert");
    Statement delete = ok("DELETE FROM t WHERE id = 2", null);
    ok("INSERT INTO t VALUES (4)", null);
    addEmptySnapshots("t", 1_000);
    assertThat(client().tables().maintain("t", MaintenanceTask.TRIM).error()).isNull();
    assertThat(inspector().table("t").snapshot(delete.snapshotId())).isNull();

    var backup = CompletableFuture.supplyAsync(() -> junction("backup", FILE, "--dir", ORIGINAL));
    int sent = 0;
    while (!backup.isDone()) {
      insertBusy(sent++);
    }
    assertThat(backup.join().status()).as(backup.join().output()).isZero();
    lab.close();
    assertRefused("exists", "backup", FILE, "--dir", ORIGINAL);
    assertRefused("not an empty directory", "recover", FILE, "--dir", ORIGINAL);
    Path cut = Files.write(ROOT.resolve("cut"), Arrays.copyOf(Files.readAllBytes(FILE), 5_000));
    assertRefused("is damaged", "recover", cut, "--dir", RECOVERED);
    Programs.Result stopped = junction("backup", ROOT.resolve("stopped.zip"), "--dir", ORIGINAL);
    assertThat(stopped.status()).as(stopped.output()).isZero();
    DataDirectory.deleteTree(ORIGINAL);
    Programs.Result recovery = junction("recover", FILE, "--dir", RECOVERED);
    assertThat(recovery.status()).as(recovery.output()).isZero();
    lab = new Lab(RECOVERED);
    lab.use(Setup.USUAL);

    assertThat(ok(rows, "insert").id()).isEqualTo(insert.id());
    assertThat(inspector().rows("t", "id")).containsExactlyInAnyOrder("1", "3", "4");
    Statement past = ok("SELECT id FROM t VERSION AS OF " + insert.snapshotId(), null);
    assertThat(client().rows(past)).hasSize(3);
    assertThat(client().undo(delete.id()).error()).isNull();
    assertThat(inspector().rows("t", "id")).containsExactlyInAnyOrder("1", "2", "3", "4");
    // The insert that was running at the backup is settled, as the schedule would do.
    JunctionClient.create(lab.workers().get(0).api(), lab.stack().adminToken())
        .upkeep()
        .ratify(true);
    IntStream.range(0, sent).forEach(BackupIT::insertBusy);
    assertThat(inspector().rows("busy", "id")).hasSize(sent).doesNotHaveDuplicates();
    try (Stream<Path> left = Files.list(ROOT)) {
      assertThat(left.map(path -> path.getFileName().toString()))
          .containsExactlyInAnyOrder("backup.zip", "stopped.zip", "cut", "recovered elsewhere");
    }
  }

  @Test
  @Order(2)
  @Needs({"pg_dump", "pg_restore", "psql"})
  void afterAnOlderLedgerIsRestoredEveryResendIsAReplay() {
    String url = lab.stack().postgresUrl();
    Path dump = ROOT.resolve("junction.dump");
    ok("CREATE TABLE a (id INT)", null);
    Statement mistake = ok("INSERT INTO a VALUES (0)", null);
    tool("pg_dump", "--format=custom", "--file=" + dump, url);
    Transaction open = client().transactions().open(StatementRequest.begin(null), "begin");
    StatementRequest inside =
        StatementRequest.of("INSERT INTO a VALUES (5)").inTransaction(open.id());
    LoadRequest load = LoadRequest.of("a", LoadMode.APPEND);
    List<Supplier<Statement>> writes =
        List.of(
            () -> client().run(inside, "inside"),
            () -> client().transactions().commit(open.id()),
            () -> ok("INSERT INTO a VALUES (1)", "plain"),
            () -> client().tables().load(load, "id\n2\n".getBytes(UTF_8), "load"),
            () -> client().run(StatementRequest.undo(mistake.id()), "undo"),
            () -> ok("CREATE TABLE b AS SELECT 1 AS id", "create"),
            () -> script("INSERT INTO a VALUES (3); CREATE TABLE c AS SELECT 3 AS id", "creates"),
            () -> script("INSERT INTO a VALUES (4); UPDATE b SET id = id + 1", "script"));
    List<Statement> first = writes.stream().map(Supplier::get).toList();
    assertThat(first).extracting(Statement::error).containsOnlyNulls();

    lab.workers().get(0).process().terminate();
    tool("psql", url, "--command=DROP SCHEMA IF EXISTS junction CASCADE");
    tool("pg_restore", "--single-transaction", "--no-owner", "--dbname=" + url, dump.toString());
    lab.workers().get(0).process().start();

    List<Statement> again = writes.stream().map(Supplier::get).toList();
    assertThat(again).extracting(Statement::state).containsOnly(State.SUCCEEDED);
    assertThat(again).map(Statement::id).isEqualTo(first.stream().map(Statement::id).toList());
    assertThatThrownBy(() -> ok("INSERT INTO b VALUES (9)", "plain"))
        .hasMessageContaining("different request");
    assertThat(inspector().rows("a", "id")).containsExactlyInAnyOrder("1", "2", "3", "4", "5");
    assertThat(inspector().rows("b", "id")).containsExactly("2");
    assertThat(inspector().rows("c", "id")).containsExactly("3");
    assertThat(client().tables().describe("b")).isNotNull();
    for (int write : List.of(7, 6, 2)) {
      assertThat(client().undo(first.get(write).id()).error()).isNull();
    }
    assertThat(inspector().rows("a", "id")).containsExactlyInAnyOrder("2", "5");
    assertThat(inspector().rows("b", "id")).containsExactly("1");
  }

  /** In one commit past Junction, so that the earlier ones are trimmed within their retention. */
  private static void addEmptySnapshots(String table, int count) {
    TableOperations operations = ((BaseTable) inspector().table(table)).operations();
    TableMetadata base = operations.current();
    TableMetadata.Builder next = TableMetadata.buildFrom(base);
    long parent = base.currentSnapshot().snapshotId();
    for (long id = 1; id <= count; parent = id++) {
      String json =
          """
          {"snapshot-id": %d, "parent-snapshot-id": %d, "sequence-number": %d, "timestamp-ms": %d,
           "summary": {"operation": "append"}, "manifest-list": "%s"}
          """
              .formatted(
                  id,
                  parent,
                  base.lastSequenceNumber() + id,
                  System.currentTimeMillis(),
                  base.currentSnapshot().manifestListLocation());
      next.setBranchSnapshot(SnapshotParser.fromJson(json), "main");
    }
    operations.commit(base, next.build());
  }

  private static void insertBusy(int id) {
    ok("INSERT INTO busy VALUES (" + id + ")", "busy-" + id);
  }

  private static Statement script(String sql, String key) {
    return client().run(StatementRequest.script(sql), key);
  }

  private static Statement ok(String sql, String key) {
    Statement ended = client().run(StatementRequest.of(sql), key);
    assertThat(ended.error()).as(sql).isNull();
    return ended;
  }

  private static JunctionClient client() {
    return JunctionClient.create(lab.workers().get(0).api(), token);
  }

  private static Inspector inspector() {
    return new Inspector(lab, workspace);
  }

  private static void assertRefused(String why, Object... arguments) {
    Programs.Result result = junction(arguments);
    assertThat(result.output()).contains(why);
    assertThat(result.status()).isEqualTo(1);
  }

  private static Programs.Result junction(Object... arguments) {
    String classPath = Uncheck.get(() -> Build.classPath("local"));
    ProcessBuilder command = Programs.java(List.of(), classPath, "io.junction.local.LocalMain");
    Stream.of(arguments).map(Object::toString).forEach(command.command()::add);
    return Programs.run(command);
  }

  private static void tool(String name, String... arguments) {
    List<String> line = new ArrayList<>(List.of(Tools.get(name).toString()));
    line.addAll(List.of(arguments));
    Programs.Result result = Programs.run(new ProcessBuilder(line));
    assertThat(result.status()).as(result.output()).isZero();
  }
}
