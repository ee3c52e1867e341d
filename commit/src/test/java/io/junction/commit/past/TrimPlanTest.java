package io.junction.commit.past;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.commit.Commit;
import io.junction.commit.Signature;
import io.junction.contract.Json;
import io.junction.ledger.past.OpenWork.Needs;
import io.junction.ledger.past.SnapshotRecords.Head;
import io.junction.ledger.past.SnapshotRecords.Row;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** Snapshot n has the id n, and is made n seconds after the start. */
class TrimPlanTest {
  private static final long START = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
  private static final Duration LONG = Duration.ofDays(1);

  private TableMetadata table = empty();

  @Test
  void aSnapshotStaysForAsLongAsTheRetentionCoversItsTimeAsHead() {
    write(5);

    TrimPlan plan = new TrimPlan(table, Duration.ofMillis(6_500), Needs.NONE, Set.of(), at(10));

    // The cutoff is 3.5, when 3 was the head.
    assertThat(ids(plan)).containsExactly(1L, 2L);
    assertThat(plan.rowsBefore(plan.removed())).isEmpty();
    assertThat(plan.nextDue()).isEqualTo(at(4) + 6_500);
    assertThat(past(Needs.NONE)).containsExactly(1L, 2L, 3L, 4L);
  }

  @Test
  void theCapHoldsBesideAnOldTagAndAnOpenTransaction() {
    write(TrimPlan.CAP + 5);
    change(t -> t.setRef("v1", SnapshotRef.tagBuilder(2).maxRefAgeMs(1L).build()));

    TrimPlan plan =
        new TrimPlan(
            table, LONG, new Needs(at(0), Set.of(4L), Set.of(), Set.of()), Set.of(), at(2_000));

    assertThat(ids(plan)).containsExactly(1L, 3L, 5L);
    assertThat(plan.rowsBefore(plan.removed()))
        .map(Row::snapshotId)
        .containsExactly(1L, 3L, 4L, 5L);
    assertThat(plan.namedRows()).map(Row::snapshotId).containsExactly(2L);
    assertThat(plan.headsBefore(plan.removed())).hasSize(5).contains(new Head(2, at(2), at(3)));
  }

  @Test
  void openWorkKeepsWhatWasWithinTheRetentionWhenItBegan() {
    write(6);
    assertThat(past(new Needs(at(4) + 500, Set.of(), Set.of(), Set.of())))
        .containsExactly(1L, 2L, 3L);
  }

  @Test
  void aMomentKeepsTheCompactionsThatItRollsOver() {
    write(2);
    add("main", Map.of(Signature.OPERATION_ID, "first", Signature.PRINCIPAL, "junction"));
    add("main", Map.of(Signature.OPERATION_ID, "second", Signature.PRINCIPAL, "junction"));
    write(TrimPlan.CAP + 1);

    Needs moment = new Needs(at(1), Set.of(2L), Set.of(), Set.of());

    assertThat(ids(new TrimPlan(table, LONG, moment, Set.of(), at(2_000)))).containsExactly(1L, 5L);
  }

  @Test
  void theEvidenceForALeaseOutlastsTheCap() {
    write(3);
    add("main", Map.of(Signature.OPERATION_ID, "lease"));
    add("main", Map.of());
    write(TrimPlan.CAP + 1);

    Needs lease = new Needs(at(1), Set.of(), Set.of(1L), Set.of("lease"));

    assertThat(ids(new TrimPlan(table, LONG, lease, Set.of(), at(2_000))))
        .containsExactly(1L, 3L, 6L);
  }

  @Test
  void icebergsOwnSettingsOnlyKeepMore() {
    write(6);
    change(t -> t.setRef("b", SnapshotRef.branchBuilder(3).minSnapshotsToKeep(2).build()));
    assertThat(past(Needs.NONE)).containsExactly(1L, 4L, 5L);

    change(t -> t.setProperties(Map.of("history.expire.max-snapshot-age-ms", "95000")));
    assertThat(past(Needs.NONE)).containsExactly(1L, 4L);
    assertThat(new TrimPlan(table, Duration.ZERO, Needs.NONE, Set.of(), at(100)).nextDue())
        .isEqualTo(at(100));

    change(t -> t.setProperties(Map.of("history.expire.max-snapshot-age-ms", "1")));
    assertThat(ids(new TrimPlan(table, LONG, Needs.NONE, Set.of(), at(100)))).isEmpty();

    change(t -> t.setProperties(Map.of("history.expire.min-snapshots-to-keep", "3")));
    assertThat(past(Needs.NONE)).isEmpty();

    change(t -> t.setProperties(Map.of("history.expire.min-snapshots-to-keep", "all")));
    assertThatThrownBy(() -> past(Needs.NONE)).hasMessageContaining("min-snapshots-to-keep");
  }

  @Test
  void mainCanStillBeMovedForwardToABranch() {
    write(2);
    change(t -> t.setRef("audit", SnapshotRef.branchBuilder(2).build()));
    for (int i = 0; i < 3; i++) {
      add("audit", Map.of());
    }
    assertThat(past(Needs.NONE)).containsExactly(1L);
  }

  @Test
  void eachStreamingWriterKeepsItsLastSnapshot() {
    for (int round = 0; round < 2; round++) {
      add("main", Map.of("spark.sql.streaming.queryId", "q"));
      add("main", Map.of("flink.job-id", "j", "flink.operator-id", "a"));
      add("main", Map.of("flink.job-id", "j", "flink.operator-id", "b"));
      add("main", Map.of("kafka.connect.offsets.control.group", "{}"));
    }
    write(3);

    assertThat(past(Needs.NONE)).containsExactly(1L, 2L, 3L, 4L, 9L, 10L);
    change(t -> t.setRef("b", SnapshotRef.branchBuilder(10).build()));
    assertThat(past(Needs.NONE)).containsExactly(1L, 2L, 3L, 4L);
  }

  @Test
  void aLogWithAGapSaysNothingOfTheTimesInIt() {
    write(4);
    ObjectNode json = Json.read(TableMetadataParser.toJson(table), ObjectNode.class);
    json.withArrayProperty("snapshots").remove(1);
    json.withArrayProperty("snapshot-log").remove(1);

    assertThat(SnapshotLog.heads(TableMetadataParser.fromJson(json.toString())))
        .map(Head::snapshotId)
        .containsExactly(3L, 4L);
  }

  /** What goes once everything has passed the retention. */
  private List<Long> past(Needs open) {
    return ids(new TrimPlan(table, Duration.ZERO, open, Set.of(), at(100)));
  }

  private static List<Long> ids(TrimPlan plan) {
    return plan.removed().stream().map(Snapshot::snapshotId).toList();
  }

  private void write(int snapshots) {
    for (int i = 0; i < snapshots; i++) {
      add("main", Map.of(Signature.OPERATION_ID, "write-" + table.lastSequenceNumber()));
    }
  }

  private void add(String branch, Map<String, String> summary) {
    long id = table.lastSequenceNumber() + 1;
    ObjectNode json = Json.mapper().createObjectNode();
    json.put("snapshot-id", id).put("sequence-number", id).put("timestamp-ms", at(id));
    summary.forEach(
        json.put("manifest-list", "none").putObject("summary").put("operation", "append")::put);
    if (Commit.headOf(table) != null) {
      json.put("parent-snapshot-id", table.ref(branch).snapshotId());
    }
    table =
        TableMetadata.buildFrom(table)
            .setBranchSnapshot(SnapshotParser.fromJson(json.toString()), branch)
            .discardChanges()
            .build();
  }

  private void change(UnaryOperator<TableMetadata.Builder> change) {
    table = change.apply(TableMetadata.buildFrom(table)).discardChanges().build();
  }

  private static TableMetadata empty() {
    return TableMetadata.newTableMetadata(
        new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get())),
        PartitionSpec.unpartitioned(),
        "file:/t",
        Map.of());
  }

  private static long at(long seconds) {
    return START + seconds * 1_000;
  }
}
