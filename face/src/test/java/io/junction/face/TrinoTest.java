package io.junction.face;

import static io.junction.face.TrinoRequests.assertOk;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.Commit;
import io.junction.commit.storage.Location;
import io.junction.commit.storage.Storage;
import io.junction.contract.AffectedRows;
import io.junction.contract.Statement;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Tokens;
import io.junction.ledger.db.Database;
import io.junction.ledger.operation.Opening;
import io.junction.ledger.operation.Operations;
import io.junction.protocol.Action;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.ImmutableGenericPartitionStatisticsFile;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Trino creates, replaces and drops tables and saves statistics, and Junction places the files. */
class TrinoTest {
  private static final TableIdentifier NAME = TableIdentifier.of("default", "t");
  private static final Schema OLD =
      new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));
  private static final Schema NEW =
      new Schema(Types.NestedField.optional(1, "note", Types.StringType.get()));

  @RegisterExtension final Kit kit = new Kit();

  private TrinoRequests trino;
  private TrinoRequests writer;

  @BeforeEach
  void createTable() throws Exception {
    trino = new TrinoRequests(kit, token("kit"));
    writer = with(Privilege.TABLE_WRITE_DATA);
    trino.create(OLD, 3);
  }

  @Test
  void aNewTableGoesWhereJunctionPutsIt() throws Exception {
    assertThat(table().location()).startsWith(kit.get(Storage.class).warehouse()).contains("/ds_");
    assertThat(files()).singleElement().asString().startsWith(table().location() + "/data/");
    assertEntered("CREATE TABLE", "Trino", new AffectedRows(3, 0, 0));

    assertOk(trino.drop());
    for (String chosen : List.of("file:/elsewhere", "junction://assigned.example/t")) {
      assertRefused(trino.stage(OLD, chosen), "location cannot be chosen");
    }
  }

  @Test
  void aReplaceWritesIntoTheTableAndLeavesItInPlace() throws Exception {
    String location = table().location();
    long before = head();

    assertOk(trino.replace(NEW, trino.proposedLocation(), 2));

    assertThat(table().location()).isEqualTo(location);
    assertThat(table().properties()).doesNotContainKeys("write.data.path", "write.metadata.path");
    assertThat(table().schema().findField("note")).isNotNull();
    assertThat(table().currentSnapshot().parentId()).isEqualTo(before);
    assertThat(files()).singleElement().asString().startsWith(location + "/data/");
    assertEntered("REPLACE TABLE", "Trino", new AffectedRows(2, 0, 3));

    assertOk(trino.replace(NEW, trino.proposedLocation(), 1));
    assertEntered("REPLACE TABLE", "Trino", new AffectedRows(1, 0, 2));
    assertRefused(trino.replace(NEW, location + "-moved", 1), "cannot be chosen or changed");
  }

  @Test
  void aDropThatAsksForAPurgeKeepsTheFiles() throws Exception {
    List<String> files = files();
    assertThat(writer.drop().statusCode()).isEqualTo(403);

    assertOk(trino.drop());

    assertThat(kit.catalog().tableExists(NAME)).isFalse();
    assertThat(files).isNotEmpty().allMatch(file -> trino.io().newInputFile(file).exists());
    assertEntered("DROP TABLE", "Apache Iceberg 1.4.2", null);
  }

  @Test
  void theWarehouseCanNameTheEngine() {
    kit.open("named", Map.of("warehouse", "main/Trino 434")).dropTable(NAME, true);

    assertEntered("DROP TABLE", "Trino 434", null);
    assertThatThrownBy(() -> kit.open("bad", Map.of("warehouse", "main/a\nb")))
        .hasMessageContaining("engine's name");
  }

  @Test
  void aPlainWriterSavesStatistics() throws Exception {
    assertOk(writer.update(writer.appending(writer.load(), 1)));
    assertEntered("INSERT", "Trino", new AffectedRows(1, 0, 0));
    String file = statisticsFile(table());

    assertThat(with(Privilege.TABLE_READ_DATA).update(statistics(head(), file)).statusCode())
        .isEqualTo(403);
    assertOk(writer.update(statistics(head(), file)));

    assertThat(table().statisticsFiles()).map(StatisticsFile::path).containsExactly(file);
    assertEntered("ANALYZE", "Trino", null);
    assertRefused(
        writer.update(List.of(new MetadataUpdate.SetProperties(Map.of("a", "b")))), "TABLE_ALTER");
  }

  @Test
  void noOtherFileCanBeNamedAsStatistics() throws Exception {
    Table other = kit.catalog().createTable(TableIdentifier.of("default", "other"), OLD);
    String theirs = statisticsFile(other);
    String home = table().location();
    Files.createSymbolicLink(onDisk(home + "/metadata/link.stats"), onDisk(theirs));

    for (String file :
        List.of(
            theirs,
            theirs.replace(
                other.location(), home + "/../" + onDisk(other.location()).getFileName()),
            home + "/metadata/link.stats",
            files().get(0),
            table().currentSnapshot().manifestListLocation(),
            trino.load().metadataFileLocation(),
            trino.write(home + "/data/rows.stats"),
            trino.write(home + "/metadata/inner/rows.stats"))) {
      assertThat(writer.update(statistics(head(), file)).statusCode()).as(file).isEqualTo(400);
      assertThat(writer.update(ofPartitions(file)).statusCode()).as(file).isEqualTo(400);
    }

    assertThat(table().statisticsFiles()).isEmpty();
    assertThat(table().partitionStatisticsFiles()).isEmpty();
    assertOk(writer.update(ofPartitions(trino.write(home + "/metadata/partition-stats-1.avro"))));
  }

  @Test
  void statisticsNeedTheirFileAndTheirSnapshot() throws Exception {
    String missing = table().location() + "/metadata/missing.stats";

    assertRefused(writer.update(statistics(head(), missing)), "not in storage");
    assertRefused(writer.update(statistics(42, statisticsFile(table()))), "snapshot 42");
  }

  @Test
  void aTableTakesRowsButNoStatisticsDuringItsErasure() throws Exception {
    Database db = kit.get(Database.class);
    UUID workspace = kit.workspace().id();
    Opening opening =
        Opening.of(
            new Caller.System(workspace, "test"),
            "ERASE",
            Action.ERASE,
            "main.default.t",
            db.one(UUID.class, "SELECT id FROM datasets WHERE workspace_id = ?", workspace),
            Duration.ofHours(1));
    db.update(
        "INSERT INTO erasures VALUES (?, 1, 0, 0, now())",
        kit.get(Operations.class).open(opening).id());
    TableMetadata base = writer.load();
    List<MetadataUpdate> both = new ArrayList<>(writer.appending(base, 1));
    long added = new Commit(List.of(), both).snapshots().get(0).snapshotId();
    both.addAll(statistics(added, statisticsFile(table())));

    assertRefused(writer.update(statistics(head(), statisticsFile(table()))), "its erasure");
    assertOk(writer.update(both));

    assertThat(head()).isEqualTo(added);
    assertThat(table().statisticsFiles()).isEmpty();
  }

  private void assertEntered(String verb, String engine, AffectedRows rows) {
    assertThat(kit.entries().get(0))
        .extracting(Statement::verb, Statement::engine, Statement::affectedRows)
        .containsExactly(verb, engine, rows);
  }

  private static void assertRefused(HttpResponse<String> answer, String why) {
    assertThat(answer.statusCode()).as(answer.body()).isBetween(400, 403);
    assertThat(answer.body()).contains(why);
  }

  private String statisticsFile(Table table) throws Exception {
    return trino.write(
        "%s/metadata/%s-%s.stats"
            .formatted(table.location(), TrinoRequests.QUERY_ID, UUID.randomUUID()));
  }

  private static List<MetadataUpdate> statistics(long snapshotId, String file) {
    return List.of(
        new MetadataUpdate.SetStatistics(
            new GenericStatisticsFile(snapshotId, file, 1, 1, List.of())));
  }

  private List<MetadataUpdate> ofPartitions(String file) {
    return List.of(
        new MetadataUpdate.SetPartitionStatistics(
            ImmutableGenericPartitionStatisticsFile.builder()
                .snapshotId(head())
                .path(file)
                .fileSizeInBytes(1)
                .build()));
  }

  private TrinoRequests with(Privilege privilege) {
    String principal = privilege.name().toLowerCase(Locale.ROOT);
    kit.get(Grants.class).grant(principal, Privilege.TABLE_READ_DATA, kit.workspace());
    kit.get(Grants.class).grant(principal, privilege, kit.workspace());
    return new TrinoRequests(kit, token(principal));
  }

  private String token(String principal) {
    return kit.get(Tokens.class).create(kit.workspace(), principal, false).token();
  }

  private static Path onDisk(String location) {
    return Location.of(location).flatMap(Location::onDisk).orElseThrow();
  }

  private Table table() {
    return kit.catalog().loadTable(NAME);
  }

  private long head() {
    return table().currentSnapshot().snapshotId();
  }

  private List<String> files() {
    List<String> files = new ArrayList<>();
    table().newScan().planFiles().forEach(task -> files.add(task.file().location()));
    return files;
  }
}
