package io.junction.service.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.commit.Commit;
import io.junction.commit.GroupCommits;
import io.junction.commit.Moments;
import io.junction.commit.PrivateViews;
import io.junction.commit.past.ColumnChanges;
import io.junction.commit.past.Past;
import io.junction.commit.past.Pasts;
import io.junction.commit.past.TrimPlan;
import io.junction.commit.past.TrimmedSnapshots;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.Json;
import io.junction.contract.Retention;
import io.junction.contract.StatementRequest;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.access.Tokens;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.maintenance.Policies;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Openings;
import io.junction.ledger.past.OpenWork;
import io.junction.ledger.past.SnapshotRecords;
import io.junction.ledger.query.Queries;
import io.junction.protocol.Action;
import io.junction.protocol.Claim;
import io.junction.protocol.Plan;
import io.junction.protocol.WriteRequest;
import io.junction.spark.DiskFileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRefType;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Trim on real PostgreSQL, of a table that Iceberg's client writes through the face. */
class TrimTest {
  @TempDir static Path warehouse;
  private static CleanLake lake;

  private final Trim trim = lake.get(Trim.class);
  private final UpstreamGateway upstream = lake.get(UpstreamGateway.class);
  private final TrimmedSnapshots trimmed = lake.get(TrimmedSnapshots.class);
  private final Queries queries = lake.get(Queries.class);
  private final RESTCatalog catalog = new RESTCatalog();
  private Workspace workspace;
  private Table table;
  private Dataset dataset;

  @BeforeAll
  static void start() throws IOException {
    lake = new CleanLake(new Storage(warehouse.toString(), null, DiskFileSystem.HADOOP_SETTINGS));
  }

  @AfterAll
  static void stop() throws IOException {
    lake.close();
  }

  /** Each test has a workspace, since some change its retention or leave work open in it. */
  @BeforeEach
  void createTable() {
    String name = UUID.randomUUID().toString();
    lake.get(Workspaces.class).create(name);
    workspace = lake.get(Workspaces.class).named(name);
    lake.get(Grants.class).grant("ana", Role.OWNER, workspace);
    String token = lake.get(Tokens.class).create(workspace, "ana", false).token();
    catalog.setConf(new Configuration());
    catalog.initialize(
        "main",
        Map.of(
            "uri",
            lake.faceAddress(),
            "header.Authorization",
            "Bearer " + token,
            "io-impl",
            "org.apache.iceberg.hadoop.HadoopFileIO"));
    table =
        catalog.createTable(
            TableIdentifier.of("default", "t"),
            new Schema(
                Types.NestedField.optional(1, "id", Types.IntegerType.get()),
                Types.NestedField.optional(2, "v", Types.IntegerType.get())));
    dataset =
        lake.get(Datasets.class)
            .find(
                lake.get(Schemas.class).findCatalog(workspace.id(), "main").orElseThrow(),
                "default",
                "t")
            .orElseThrow();
  }

  @AfterEach
  void closeCatalog() throws IOException {
    catalog.close();
  }

  @Test
  void whatTheCapRemovesStaysWithinReachUntilTheRetentionIsShortened() {
    List<Snapshot> written = write(12);
    table.manageSnapshots().createTag("v1", written.get(0).snapshotId()).commit();
    fillTheCap();
    assertThat(trim.run(run(true)).snapshotsRemoved()).isEqualTo(11);
    assertThat(trimmed.of(dataset)).isEmpty();

    TaskResult result = trim.run(run(false));

    assertThat(result.snapshotsRemoved()).isEqualTo(11);
    assertThat(result.nextDue()).isAfter(Instant.now().plus(Duration.ofDays(6)));
    assertThat(metadata().snapshots()).hasSize(TrimPlan.CAP + 1);
    assertThat(trimmed.of(dataset)).containsExactlyElementsOf(written);
    written.forEach(snapshot -> assertThat(past().headAt(timeOf(snapshot))).contains(snapshot));
    List<Snapshot> later = new ArrayList<>();
    assertThat(past().eachAfter(null, later::add)).isTrue();
    assertThat(later).hasSize(TrimPlan.CAP + 12);
    assertThat(trim.run(run(false)).operationId()).isNull();

    table.refresh();
    assertThatThrownBy(() -> table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit())
        .hasMessageContaining("could delete their files");

    retain(0L);
    assertThat(trim.run(run(false)).nextDue()).isNull();
    retain(60L);
    assertThat(metadata().snapshots()).hasSize(2);
    assertThat(past().find(written.get(5).snapshotId())).isEmpty();
    // The tag's snapshot is older than this time, and must not be taken for its head.
    assertThat(past().headAt(timeOf(written.get(5)))).isEmpty();
    assertThat(past().reach())
        .contains("1 minute", timeOf(metadata().currentSnapshot()).toString());
  }

  @Test
  void aTrimThatCutsThroughAGroupKeepsEachMemberAndShowsTheGroupWholeOrNotAtAll() {
    Snapshot before = write(1).get(0);
    List<Snapshot> group = appendAsAGroup(4);
    addFillers(TrimPlan.CAP - 3);

    // The first trim takes the snapshot before the group and one member, each later one another.
    for (int gone = 1; gone <= group.size(); gone++) {
      trim.run(run(false));

      assertThat(metadata().snapshots())
          .doesNotContainAnyElementsOf(group.subList(0, gone))
          .containsAll(group.subList(gone, group.size()))
          .hasSize(TrimPlan.CAP);
      Instant landed = timeOf(group.get(0));
      assertThat(past().headAt(landed)).contains(group.get(3));
      assertThat(past().headAt(landed.minusMillis(1))).contains(before);
      group.forEach(member -> assertThat(past().find(member.snapshotId())).contains(member));
      List<Snapshot> all = new ArrayList<>();
      assertThat(past().eachAfter(null, all::add)).isTrue();
      assertThat(all).containsOnlyOnceElementsOf(group).hasSize(TrimPlan.CAP + 1 + gone);
      addFillers(1);
    }

    retain(0L);
    trim.run(run(false));
    group.forEach(member -> assertThat(past().find(member.snapshotId())).isEmpty());
    table.refresh();
    assertThat(table.currentSnapshot().allManifests(table.io())).hasSize(group.size());
  }

  private List<Snapshot> appendAsAGroup(int size) {
    Iterator<GroupCommits.Append> members =
        Stream.generate(this::beginAppend).limit(size).toList().iterator();
    lake.get(GroupCommits.class)
        .land(
            dataset,
            metadata(),
            members.next(),
            () -> members.hasNext() ? Optional.of(members.next()) : Optional.empty())
        .orThrow();
    List<Snapshot> all = metadata().snapshots();
    return all.subList(all.size() - size, all.size());
  }

  private GroupCommits.Append beginAppend() {
    Subject ana = new Subject(workspace, "ana");
    UUID id = UUID.randomUUID();
    var write =
        new WriteRequest(id, ana.actor(), "key " + id, StatementRequest.of("INSERT"), "api");
    var plan =
        new Plan(
            "INSERT",
            Action.WRITE_DATA,
            dataset.fullName(),
            dataset.id(),
            dataset.id(),
            true,
            List.of());
    UUID opened = lake.get(Openings.class).open(ana, write, plan, "Spark", Instant.now());
    Claim claim = lake.get(Ledger.class).claim(opened);
    DataFile file =
        DataFiles.builder(table.spec())
            .withPath(table.location() + "/data/" + id + ".parquet")
            .withFileSizeInBytes(1)
            .withRecordCount(1)
            .build();
    return new GroupCommits.Append(
        lake.get(Attempts.class).bindLocal(claim, ana).orElseThrow(), List.of(file));
  }

  @Test
  void withoutARetentionNothingIsRemovedOrForgotten() {
    Snapshot first = write(1).get(0);
    fillTheCap();
    trim.run(run(false));
    fillTheCap();
    lake.get(Policies.class).setRetention(workspace, new Retention(null));

    assertThat(trim.run(run(false)).operationId()).isNull();

    assertThat(metadata().snapshots()).hasSize(2 * TrimPlan.CAP);
    assertThat(past().find(first.snapshotId())).contains(first);
  }

  @Test
  void aRunningQueryKeepsItsMomentAndItsFilesButNotTheCapFromWorking() {
    List<Snapshot> before = write(2);
    Isolation view = Isolation.asOf(lake.get(Moments.class).forTransaction(workspace.id()));
    UUID query = UUID.randomUUID();
    queries.start(
        query,
        new Subject(workspace, "ana"),
        "SELECT",
        "SELECT * FROM t",
        Secret.mint(Secret.Kind.QUERY),
        List.of(dataset.id()),
        view);
    write(6);
    fillTheCap();
    retain(0L);

    TaskResult result = trim.run(run(false));

    assertThat(result.snapshotsRemoved()).isGreaterThan(1);
    assertThat(result.nextDue()).isNotNull();
    assertThat(trimmed.of(dataset)).contains(before.get(0));
    assertThat(lake.get(PrivateViews.class).load(view, dataset).currentSnapshot())
        .isEqualTo(before.get(1));

    lake.get(Database.class).update("DELETE FROM queries WHERE id = ?", query);
    trim.run(run(false));
    assertThat(metadata().snapshots()).hasSize(1);
    assertThat(trimmed.of(dataset)).isEmpty();
  }

  @Test
  void theRetentionOfATaggedSnapshotStartsWhenTheTagGoes() {
    Snapshot tagged = write(3).get(0);
    table.manageSnapshots().createTag("v1", tagged.snapshotId()).commit();
    retain(0L);
    trim.run(run(false));
    table.refresh();
    table.manageSnapshots().removeTag("v1").commit();
    retain(3_600L);

    trim.run(run(false));

    assertThat(lake.get(SnapshotRecords.class).ancestors(dataset.id(), tagged.snapshotId(), 1))
        .singleElement()
        .satisfies(
            row ->
                assertThat(row.headUntil())
                    .isBetween(
                        table.currentSnapshot().timestampMillis(), System.currentTimeMillis()));
  }

  @Test
  void aRunThatStopsAfterRecordingLosesNothingAndCannotBringBackWhatWasForgotten() {
    List<Snapshot> written = write(3);
    table.manageSnapshots().createBranch("b", written.get(1).snapshotId()).commit();
    fillTheCap();
    long seenAt = System.currentTimeMillis();
    TrimPlan stale =
        new TrimPlan(
            metadata(),
            Duration.ofDays(7),
            OpenWork.Needs.NONE,
            Set.of(),
            System.currentTimeMillis());

    assertThat(trim.run(new TaskRun(dataset, "ana", false, true, () -> false)).nextDue())
        .isNotNull();
    assertThat(metadata().snapshots()).hasSize(TrimPlan.CAP + 3);
    trim.run(run(false));
    assertThat(trimmed.of(dataset)).containsExactlyElementsOf(written);

    TaskResult result = trim.forgetAll(run(false));
    lake.get(SnapshotRecords.class)
        .add(dataset.id(), stale.rowsBefore(stale.removed()), stale.headsBefore(stale.removed()));
    lake.get(SnapshotRecords.class).addNamed(dataset.id(), stale.namedRows(), seenAt);

    assertThat(result.snapshotsRemoved()).isEqualTo(TrimPlan.CAP + 2);
    assertThat(result.note()).contains("branches removed: b");
    assertThat(metadata().snapshots()).hasSize(1);
    assertThat(metadata().refs()).containsOnlyKeys("main");
    assertThat(trimmed.of(dataset)).isEmpty();
    assertThat(past().headAt(timeOf(written.get(0)))).isEmpty();
  }

  @Test
  void theFilesFromBeforeADroppedColumnAreHeldAlsoOnceThatIsTrimmed() {
    ColumnChanges changes = lake.get(ColumnChanges.class);
    write(1);
    Transaction add = table.newTransaction();
    add.updateSchema().addColumn("w", Types.IntegerType.get()).commit();
    add.newFastAppend().commit();
    add.commitTransaction();
    assertThat(changes.hold(dataset, metadata())).isEmpty();
    Transaction drop = table.newTransaction();
    drop.updateSchema().deleteColumn("v").commit();
    drop.newFastAppend().commit();
    drop.commitTransaction();
    fillTheCap();
    trim.run(run(false));

    assertThat(changes.hold(dataset, metadata()))
        .map(ColumnChanges.Hold::sequenceNumber)
        .contains(3L);
    retain(0L);
    assertThat(changes.hold(dataset, metadata())).isEmpty();
  }

  @Test
  void theScheduleLeavesAnEngineTimeToFindItsCommit() {
    List<Snapshot> written = write(2);
    retain(0L);

    TaskResult result = trim.run(new TaskRun(dataset, "ana", false, false, () -> true));

    assertThat(metadata().snapshots()).containsExactlyElementsOf(written);
    assertThat(result.nextDue()).isNotNull();
  }

  @Test
  void anEnginesExpiryAndTheCapNeverWorkAtOnce() {
    List<Snapshot> written = write(3);
    fillTheCap();
    table.refresh();
    expire(written.get(0));

    TaskResult result = trim.run(run(false));
    assertThat(result.snapshotsRemoved()).isZero();
    assertThat(result.nextDue()).isNotNull();
    assertThat(trimmed.of(dataset)).isEmpty();

    lake.get(Database.class).update("UPDATE trim_horizons SET engine_expiry_at = NULL");
    trim.run(new TaskRun(dataset, "ana", false, true, () -> false));
    assertThat(metadata().snapshots()).containsAll(written.subList(1, 3));
    assertThatThrownBy(() -> expire(written.get(1)))
        .hasMessageContaining("could delete their files");
  }

  private void expire(Snapshot snapshot) {
    table
        .expireSnapshots()
        .expireSnapshotId(snapshot.snapshotId())
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
        .commit();
  }

  @Test
  void streamingWritersStillFindTheirCheckpointsFromTheHead() {
    List<Map<String, String>> checkpoints =
        List.of(
            Map.of("spark.sql.streaming.queryId", "a", "spark.sql.streaming.epochId", "7"),
            Map.of("spark.sql.streaming.queryId", "b", "spark.sql.streaming.epochId", "8"),
            Map.of(
                "flink.job-id",
                "j",
                "flink.operator-id",
                "o",
                "flink.max-committed-checkpoint-id",
                "9"),
            Map.of("kafka.connect.offsets.control.group", "{\"0\":5}"));
    table
        .newFastAppend()
        .set("spark.sql.streaming.queryId", "a")
        .set("spark.sql.streaming.epochId", "6")
        .commit();
    for (Map<String, String> checkpoint : checkpoints) {
      AppendFiles append = table.newFastAppend();
      checkpoint.forEach(append::set);
      append.commit();
    }
    write(1);
    fillTheCap();

    trim.run(run(false));
    assertThat(checkpointsFromTheHead()).containsExactlyInAnyOrderElementsOf(checkpoints);

    write(2);
    retain(0L);
    trim.run(run(false));
    trim.run(run(false));
    assertThat(trim.run(run(false)).operationId()).isNull();
    assertThat(metadata().snapshots()).hasSize(2 * checkpoints.size());
    assertThat(checkpointsFromTheHead()).containsExactlyInAnyOrderElementsOf(checkpoints);

    write(1);
    trim.forgetAll(run(false));
    assertThat(checkpointsFromTheHead()).containsExactlyInAnyOrderElementsOf(checkpoints);
  }

  /** As Spark, Flink and Kafka Connect look: from parent to parent, until one is missing. */
  private List<Map<String, String>> checkpointsFromTheHead() {
    table.refresh();
    List<Map<String, String>> found = new ArrayList<>();
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      Map<String, String> entries = new HashMap<>(snapshot.summary());
      entries.keySet().removeIf(key -> !key.matches("(spark|flink|kafka)\\..*"));
      if (!entries.isEmpty()) {
        found.add(entries);
      }
    }
    return found;
  }

  private List<Snapshot> write(int snapshots) {
    List<Snapshot> written = new ArrayList<>();
    for (int i = 0; i < snapshots; i++) {
      table.newFastAppend().commit();
      written.add(metadata().currentSnapshot());
    }
    return written;
  }

  private void fillTheCap() {
    addFillers(TrimPlan.CAP);
  }

  /** Adds snapshots in one commit to the upstream, which is much quicker. */
  private void addFillers(int count) {
    TableMetadata base = metadata();
    ObjectNode json = Json.read(SnapshotParser.toJson(base.currentSnapshot()), ObjectNode.class);
    json.put("timestamp-ms", System.currentTimeMillis());
    long id = base.currentSnapshot().snapshotId();
    List<MetadataUpdate> updates = new ArrayList<>();
    for (int i = 1; i <= count; i++) {
      json.put("parent-snapshot-id", id);
      id = base.lastSequenceNumber() + i;
      json.put("snapshot-id", id).put("sequence-number", id);
      json.putObject("summary")
          .put("operation", "append")
          .put("carbon.operation-id", "filler-" + id);
      updates.add(new MetadataUpdate.AddSnapshot(SnapshotParser.fromJson(json.toString())));
    }
    updates.add(
        new MetadataUpdate.SetSnapshotRef("main", id, SnapshotRefType.BRANCH, null, null, null));
    assertThat(
            upstream.commit(
                List.of(
                    new UpstreamCommits.Update(dataset, new Commit(List.of(), updates).request()))))
        .isEmpty();
  }

  private void retain(@Nullable Long seconds) {
    lake.get(Policies.class).setRetention(dataset, new Retention(seconds));
  }

  private TaskRun run(boolean dryRun) {
    return new TaskRun(dataset, "ana", dryRun, true, () -> true);
  }

  private TableMetadata metadata() {
    return upstream.load(dataset);
  }

  private Past past() {
    return lake.get(Pasts.class).of(dataset, metadata());
  }

  private static Instant timeOf(Snapshot snapshot) {
    return Instant.ofEpochMilli(snapshot.timestampMillis());
  }
}
