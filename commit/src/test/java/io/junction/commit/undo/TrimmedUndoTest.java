package io.junction.commit.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.undo.RowUndoTest.InEachMode;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Undo and restore of writes whose files were merged, and whose snapshots left the metadata. */
@Execution(ExecutionMode.CONCURRENT)
class TrimmedUndoTest {
  private static final Schema COLUMNS =
      new Schema(
          NestedField.optional(1, "id", Types.IntegerType.get()),
          NestedField.optional(2, "v", Types.IntegerType.get()));

  @TempDir Path directory;
  private LocalTable t;

  @InEachMode
  void everyWriteIsUndoneAcrossCompactions(int version, boolean mergeOnRead) {
    create(version, mergeOnRead);
    long first = t.insert(t.row(1, 0), t.row(2, 0), t.row(3, 0));
    long insert = t.insert(t.row(4, 0));
    upkeep();
    long update = t.set("v", row -> 1, id(1));
    upkeep();
    long delete = t.delete(id(2));
    t.asOne(
        () -> {
          t.insert(t.row(5, 0));
          t.set("v", row -> 3, id(3));
        });
    long transaction = t.head();
    upkeep();
    long again = t.set("v", row -> 2, id(1));
    upkeep();

    assertThatThrownBy(() -> t.undo(update)).hasMessageContaining(t.operation(again).toString());
    t.undo(insert);
    t.undo(transaction);
    t.undo(delete);
    upkeep();
    assertThat(t.rows()).containsExactlyInAnyOrder("1|2", "2|0", "3|0");
    assertThatThrownBy(() -> t.undo(delete)).hasMessageContaining("undone already");
    t.undo(again);
    upkeep();
    t.undo(update);
    upkeep();
    t.undo(first);
    assertThat(t.rows()).isEmpty();
  }

  @Test
  void anUndoByFilesAndARestoreReachTrimmedSnapshots() {
    create(2, false);
    long first = t.insert(t.row(1, 0));
    Instant then = Instant.ofEpochMilli(t.table.currentSnapshot().timestampMillis());
    long[] halfway = new long[1];
    t.asOne(
        () -> {
          halfway[0] = t.insert(t.row(2, 0));
          t.insert(t.row(3, 0));
        });
    long update = t.set("v", row -> 1, id(1));
    t.insert(t.row(4, 0));
    t.trim();

    t.undo(update);
    assertThat(t.rows()).containsExactlyInAnyOrder("1|0", "2|0", "3|0", "4|0");
    upkeep();
    assertThatThrownBy(() -> t.restoreOf(halfway[0])).hasMessageContaining("halfway");
    assertThat(t.past().headAt(then)).map(Snapshot::snapshotId).contains(first);
    assertThat(t.past().headAt(then.minusMillis(1))).isEmpty();
    assertThat(t.past().reach()).contains("7 days", then.toString());
    t.land(t.restoreOf(first));
    assertThat(t.rows()).containsExactly("1|0");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aChangeThatALongRunOfWritesTakesBackIsStillInTheWay(boolean mergeOnRead) {
    create(2, mergeOnRead);
    t.insert(IntStream.range(0, 8).mapToObj(id -> t.row(id, 0)).toArray(Record[]::new));
    long untouched = t.insert(t.row(8, 0));
    long restored = t.insert(t.row(9, 0));
    long deleted = t.insert(t.row(10, 0));
    upkeep();
    long away = t.set("v", row -> 1, id(9));
    IntStream.range(0, 4).forEach(id -> t.set("v", row -> 1, id(id)));
    t.set("v", row -> 0, id(9));
    upkeep();
    long delete = t.delete(id(10));
    IntStream.range(3, 8).forEach(id -> t.delete(id(id)));

    assertThatThrownBy(() -> t.undo(restored)).hasMessageContaining(t.operation(away).toString());
    assertThatThrownBy(() -> t.undo(deleted)).hasMessageContaining(t.operation(delete).toString());
    t.undo(untouched);
    assertThat(t.rows()).containsExactlyInAnyOrder("0|1", "1|1", "2|1", "9|0");
  }

  @Test
  void aDroppedColumnDoesNotReturnWithoutItsPartitionValues() {
    PartitionSpec byV = PartitionSpec.builderFor(COLUMNS).identity("v").build();
    t = new LocalTable(directory, COLUMNS, byV, 2, false);
    t.insert(t.row(1, 5));
    t.insert(t.row(2, 6));
    t.alter(change -> change.updateSpec().removeField("v").commit());
    t.undo(t.alter(change -> change.updateSchema().deleteColumn("v").commit()));
    assertThat(t.rows()).containsExactlyInAnyOrder("1|5", "2|6");

    long drop = t.alter(change -> change.updateSchema().deleteColumn("v").commit());
    t.table.rewriteManifests().clusterBy(file -> 0).commit();

    assertThatThrownBy(() -> t.undo(drop)).hasMessageContaining("without the partition values");
  }

  private void upkeep() {
    t.compact();
    t.trim();
    assertThat(t.table.snapshots()).hasSize(1);
  }

  private void create(int version, boolean mergeOnRead) {
    t = new LocalTable(directory, COLUMNS, PartitionSpec.unpartitioned(), version, mergeOnRead);
  }

  private static Predicate<Record> id(int id) {
    return row -> row.getField("id").equals(id);
  }
}
