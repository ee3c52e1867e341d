package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.client.HistoryFilter;
import io.junction.contract.Upkeep;
import io.junction.lab.Alone;
import io.junction.lab.DatasetRow;
import io.junction.lab.Lake;
import io.junction.lab.PlainSpark;
import io.junction.lab.SystemTest;
import io.temporal.api.enums.v1.ScheduleOverlapPolicy;
import io.temporal.client.schedules.ScheduleClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** Files that the purge must leave, and files that the census must miss. */
@SystemTest
@Alone
class TableFilesIT {
  Lake lake;

  @Test
  void thePurgeLeavesFilesThatAreKeptOrInUse() throws SQLException {
    lake.ok(
        "CREATE TABLE kept TBLPROPERTIES ('gc.enabled' = 'false') AS SELECT 1 id",
        "CREATE TABLE located (id INT)",
        "CREATE TABLE written (id INT)",
        "CREATE TABLE alone (id INT)");
    RESTCatalog upstream = lake.lab().upstream();
    TableIdentifier inside = TableIdentifier.of("guests_" + lake.name(), "inside");
    TableIdentifier writer = TableIdentifier.of(inside.namespace(), "writer");
    Table located = lake.inspector().table("located");
    upstream.createNamespace(inside.namespace());
    upstream.buildTable(inside, located.schema()).withLocation(located.location()).create();
    upstream
        .buildTable(writer, located.schema())
        .withProperty(
            "write.data.path",
            lake.inspector().table("written").location().replace("file:", "file://") + "/guest/")
        .create();
    List.of(inside, writer)
        .forEach(t -> lake.lab().spark().sql("INSERT INTO " + PlainSpark.name(t) + " VALUES (1)"));
    TableIdentifier kept = lake.inspector().dataset("kept").upstream();
    String alone = lake.upstreamName("alone");
    List<DatasetRow> all = lake.inspector().datasets();
    all.forEach(table -> lake.ok("DROP TABLE " + table.name()));

    purgeNow();

    assertThat(List.of(kept, inside, writer))
        .allSatisfy(
            table ->
                assertThat(lake.lab().spark().rows("SELECT * FROM " + PlainSpark.name(table)))
                    .containsExactly("1"));
    assertThat(lake.inspector().files()).noneMatch(file -> file.startsWith(alone));
    assertThat(lake.client().history(HistoryFilter.ALL.withTable("kept")).findFirst().orElseThrow())
        .satisfies(purge -> assertThat(purge.proof().detail()).contains("gc.enabled=false"));
    // The census of a later test must not find them.
    lake.inspector().upstreamTables().forEach(table -> upstream.dropTable(table, false));
    List.of(inside, writer).forEach(table -> upstream.dropTable(table, false));
  }

  @Test
  void theCensusReportsMissingMetadata() throws IOException {
    lake.ok(
        "CREATE TABLE moved (id INT)",
        "CREATE TABLE listless AS SELECT 1 id",
        "CREATE TABLE sound AS SELECT 1 id");
    Path table = lake.inspector().directory().resolve(lake.upstreamName("moved"));
    Path list =
        Path.of(
            lake.inspector().snapshots("listless").get(0).manifestListLocation().split(":", 2)[1]);
    Path movedTable = Files.move(table, table.resolveSibling("moved"));
    Path movedList = Files.move(list, list.resolveSibling("moved"));
    try {
      assertThat(lake.admin().upkeep().census().phantoms())
          .filteredOn(phantom -> phantom.workspace().equals(lake.name()))
          .extracting(phantom -> phantom.name() + ": " + phantom.detail())
          .containsExactlyInAnyOrder(
              "main.default.moved: The table's metadata file is missing from storage.",
              "main.default.listless: The table's manifest list is missing from storage.");
      assertThat(
              lake.admin()
                  .upkeep()
                  .forget(lake.name(), List.of("moved", "listless"), true)
                  .tables())
          .extracting(Upkeep.Repair::effect)
          .containsExactly(Upkeep.Effect.REFUSED, Upkeep.Effect.REFUSED);
    } finally {
      Files.move(movedTable, table);
      Files.move(movedList, list);
    }
    lake.assertInvariants();
  }

  private void purgeNow() throws SQLException {
    try (Connection db = lake.jdbc();
        PreparedStatement age =
            db.prepareStatement(
                "UPDATE junction.datasets SET dropped_at = now() - interval '8 days' WHERE upstream_namespace[1] = ?")) {
      age.setString(1, lake.inspector().upstreamNamespace());
      age.executeUpdate();
    }
    ScheduleClient.newInstance(lake.temporal().getWorkflowServiceStubs())
        .getHandle("junction-purge")
        .trigger(ScheduleOverlapPolicy.SCHEDULE_OVERLAP_POLICY_ALLOW_ALL);
    Awaitility.await()
        .atMost(Duration.ofSeconds(60))
        .until(() -> lake.inspector().datasets().isEmpty());
  }
}
