package io.junction.governed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import io.junction.client.JunctionClient;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.MaintenanceReport;
import io.junction.contract.MaintenanceTask;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.TableDescriptor;
import io.junction.contract.Tenancy;
import io.junction.contract.Toggle;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Upkeep as users meet it: the settings, the schedule, maintain, CALL and health. */
@SideBySide
class MaintenanceIT extends Governed {
  @Test
  void theScheduleCompactsAWrittenTableByItself() {
    fill(6);
    TableDescriptor before = lake.client().tables().describe("t");
    assertThat(before.health())
        .extracting("dataFiles", "smallFiles", "deleteFiles", "snapshots", "maintainedAt")
        .containsExactly(6L, 6L, 0L, 6L, null);
    assertThat(before.health().metadataBytes()).isGreaterThan(before.health().dataBytes());

    lake.setMaintenance(true);
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> health().maintainedAt() != null);

    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1", "2", "3", "4", "5", "6");
    assertThat(lake.inspector().table("t").currentSnapshot().summary())
        .containsEntry("total-data-files", "1")
        .containsEntry("carbon.principal", "junction");
    TableDescriptor after = lake.client().tables().describe("t");
    assertThat(after.health().dataFiles()).isEqualTo(1);
    assertThat(after.provenance()).isEqualTo(before.provenance());
    assertThat(after.changedAt()).isCloseTo(before.changedAt(), within(1, ChronoUnit.SECONDS));
    assertThat(lake.outside().get("/metrics").body())
        .containsPattern(
            "junction_maintenance_runs_total\\{result=\"changed\",task=\"compact\"} [1-9]")
        .containsPattern("junction_table_health_worst\\{of=\"snapshots\"} [1-9]");
  }

  @Test
  void maintainPreviewsRunsOnceForItsKeyAndReports() {
    fill(3);
    List<Object> before = world();
    Statement preview = succeeded(lake.client(), StatementRequest.maintain("t").withDryRun(true));
    assertThat(preview.outcome()).isEqualTo(Outcome.NO_OP);
    assertThat(preview.maintenance().get(0).filesRemoved()).isEqualTo(3);
    assertThat(world()).isEqualTo(before);

    Statement done = lake.client().run(StatementRequest.maintain("t"), "tidy").orThrow();
    assertThat(done.outcome()).isEqualTo(Outcome.COMMITTED);
    assertThat(done.maintenance())
        .extracting(MaintenanceReport::task)
        .isEqualTo(MaintenanceTask.all());
    assertThat(lake.inspector().entry(done.maintenance().get(0).operationId()).verb())
        .isEqualTo("COMPACT");
    assertThat(lake.client().run(StatementRequest.maintain("t"), "tidy"))
        .isEqualTo(done.asReplay());
    assertThat(lake.client().tables().maintain("t").orThrow().outcome()).isEqualTo(Outcome.NO_OP);
    assertThat(health().dataFiles()).isEqualTo(1);
    assertThatThrownBy(() -> lake.client().undo(done.id()).orThrow())
        .isInstanceOfSatisfying(JunctionException.class, e -> assertThat(e.refusal()).isTrue());

    Outside.Exit set = lake.outside().cli("table", "set", "t", "--retention", "0");
    assertThat(set.out()).as(set.err()).contains("0s");
    Outside.Exit trim = lake.outside().cli("maintain", "t", "--tasks", "trim");
    assertThat(trim.out()).as(trim.err()).contains("MAINTAIN committed", "3 snapshots out");
    assertThat(lake.inspector().snapshots("t")).hasSize(1);
    stored("t").containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  void icebergsProceduresRunAsJunctionsOwnJobs() {
    fill(3);
    long first = lake.inspector().snapshots("t").get(0).snapshotId();

    lake.ok("CALL system.rewrite_manifests('t')");
    assertThat(lake.query("SELECT count(*) FROM default.t.manifests")).containsExactly("1");
    assertThat(health().dataFiles()).isEqualTo(3);
    succeeded(
        lake.client(),
        StatementRequest.script(
            "-- nightly\nCALL main.system.rewrite_data_files(table => 'default.t');"));
    assertThat(health().dataFiles()).isEqualTo(1);

    Statement back =
        succeeded(
            lake.client(),
            StatementRequest.of("CALL system.rollback_to_snapshot(?, ?)")
                .withParameters(List.of("t", first)));
    assertThat(back.verb()).isEqualTo("RESTORE");
    stored("t").containsExactly("1");
    lake.client().undo(back.id()).orThrow();
    stored("t").containsExactlyInAnyOrder("1", "2", "3");

    lake.setRetention(Duration.ZERO);
    List<Object> before = world();
    assertThat(lake.ok("CALL system.remove_orphan_files('t', dry_run => true)").maintenance())
        .extracting(MaintenanceReport::task)
        .containsExactly(MaintenanceTask.CLEAN);
    assertThat(world()).isEqualTo(before);
    lake.ok("CALL system.expire_snapshots('t')");
    assertThat(lake.inspector().snapshots("t")).hasSize(1);
    stored("t").containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  void settingsAndRefusalsNameTheirCause() {
    runs("CREATE TABLE t (id INT)", "CREATE VIEW v AS SELECT 1 AS id");
    Outside api = lake.outside();
    String workspace = "/v1/workspaces/" + lake.name();
    soft.assertThat(api.get("/v1/tables/t").json().path("retention_seconds").asLong())
        .isEqualTo(604_800);
    soft.assertThat(api.send("PATCH", "/v1/tables/t", "{\"retention_seconds\": 60}").body())
        .contains("\"retention_seconds\":60");
    soft.assertThat(api.send("PATCH", workspace, "{\"retention_seconds\": null}").body())
        .contains("\"retention_seconds\":null");
    soft.assertThat(lake.client().tables().describe("t").retentionSeconds()).isEqualTo(60);
    api.send("PATCH", "/v1/tables/t", "{\"retention_seconds\": null}");
    soft.assertThat(lake.client().tables().maintain("t").warnings())
        .singleElement()
        .asString()
        .contains("no retention");
    for (String bad : List.of("-1", "1.5", "\"\"", "true", "99999999999")) {
      for (String path : List.of(workspace, "/v1/tables/t")) {
        soft.assertThat(api.send("PATCH", path, "{\"retention_seconds\": " + bad + "}").body())
            .contains("invalid-request", "retention_seconds");
      }
    }
    soft.assertThat(api.send("PATCH", "/v1/tables/t", "{\"maintenance\": 1}").status())
        .isEqualTo(400);
    soft.assertThat(api.post("/v1/tables/t/maintain", "{\"tasks\": [\"vacuum\"]}").body())
        .contains("invalid-request", "vacuum");
    soft.assertThat(api.post("/v1/tables/t/maintain", "{\"tasks\": []}").status()).isEqualTo(400);

    JunctionClient editor = lake.user("ed", "editor");
    Tenancy.TableChange on = Tenancy.TableChange.upkeep(null, Toggle.ON);
    refused(ErrorCode.NOT_AUTHORIZED, "settings", () -> editor.tables().change("t", on))
        .contains("owner");
    refused(ErrorCode.NOT_AUTHORIZED, "while off", () -> editor.tables().maintain("t"))
        .contains("only an owner");
    lake.client().tables().change("t", on);
    runs(editor, "CALL system.rewrite_data_files('t')");
    refused(
        ErrorCode.NOT_AUTHORIZED, lake.user("re", "reader"), "CALL system.rewrite_data_files('t')");
    refused(ErrorCode.VERB_NOT_ALLOWED, "a view", () -> lake.client().tables().change("v", on));
    refused(ErrorCode.VERB_NOT_ALLOWED, "CALL system.rewrite_data_files('v')").contains("view");
    refused(ErrorCode.UNRESOLVED_TABLE, "CALL system.rewrite_data_files('nowhere')");
    refused(ErrorCode.VERB_NOT_ALLOWED, "CALL system.rewrite_data_files('t', 'sort')")
        .contains("strategy");
    refused(ErrorCode.VERB_NOT_ALLOWED, "CALL system.expire_snapshots('t', retain_last => 1)")
        .contains("retain_last");
    refused(ErrorCode.INVALID_REQUEST, "CALL system.rollback_to_snapshot('t')")
        .contains("snapshot_id");
    refused(ErrorCode.INVALID_REQUEST, "CALL system.remove_orphan_files('t', dry_run => 'yes')")
        .contains("dry_run");
    refused(ErrorCode.VERB_NOT_ALLOWED, "BEGIN; CALL system.rewrite_manifests('t'); COMMIT")
        .contains("by itself");

    String open = api.post("/v1/transactions", "{}").json().path("id").asText();
    StatementRequest call = StatementRequest.of("CALL system.rewrite_manifests('t')");
    refused(
        ErrorCode.VERB_NOT_ALLOWED,
        "CALL inside",
        () -> lake.client().run(call.inTransaction(open), null));
    refused(
        ErrorCode.INVALID_REQUEST,
        "maintain inside",
        () -> lake.client().run(StatementRequest.maintain("t").inTransaction(open), null));
    lake.client().tables().setReadOnly("t", true);
    refused(ErrorCode.WRITE_NOT_ENABLED, "read-only", () -> lake.client().tables().maintain("t"));
  }

  private void fill(int files) {
    lake.ok("CREATE TABLE t (id INT)");
    IntStream.rangeClosed(1, files).forEach(id -> lake.ok("INSERT INTO t VALUES (" + id + ")"));
  }

  private TableDescriptor.Health health() {
    return lake.client().tables().describe("t").health();
  }
}
