package io.junction.commit.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.changes.ReadBudget;
import io.junction.contract.AffectedRows;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Undo and restore on real files that later writes have rewritten. */
@Execution(ExecutionMode.CONCURRENT)
class RowUndoTest {
  private static final Schema COLUMNS =
      new Schema(
          NestedField.optional(1, "id", Types.IntegerType.get()),
          NestedField.optional(2, "v", Types.IntegerType.get()));

  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @CsvSource({"2, false", "2, true", "3, false", "3, true"})
  @interface InEachMode {}

  @TempDir Path directory;
  private LocalTable t;

  @InEachMode
  void otherRowsOfTheFileMayHaveChanged(int version, boolean mergeOnRead) {
    create(version, mergeOnRead);
    t.insert(t.row(1, 0), t.row(2, 0), t.row(3, 0), t.row(3, 0), t.row(4, null));
    List<String> before = withIds();
    long first = t.set("v", row -> 1, id(1));
    long delete = t.delete(id(3));
    long second = t.set("v", row -> 2, id(2));

    long undo = t.undo(first);
    assertThat(t.rows()).containsExactlyInAnyOrder("1|0", "2|2", "4|null");
    refused(first, "undone already", undo);
    t.undo(delete);
    t.undo(t.undo(t.undo(second)));

    assertThat(withIds()).containsExactlyInAnyOrderElementsOf(before);
  }

  @InEachMode
  void aChangeOfTheSameRowIsNamedUntilItIsUndone(int version, boolean mergeOnRead) {
    create(version, mergeOnRead);
    t.insert(t.row(1, 0), t.row(2, 0));
    long first = t.set("v", row -> 1, id(1));
    long same = t.delete(id(1));
    t.set("v", row -> 2, id(2));

    refused(first, "changed the same rows", same);
    t.undo(same);
    t.undo(first);

    assertThat(t.rows()).containsExactlyInAnyOrder("1|0", "2|2");
  }

  @InEachMode
  void anEqualRowDoesNotStandInForOneThatChanged(int version, boolean mergeOnRead) {
    create(version, mergeOnRead);
    t.insert(t.row(1, 0), t.row(1, 4));
    long write = t.set("v", row -> 5, v(0));
    long atOnce = t.set("v", row -> (int) row.getField("v") + 1, row -> true);
    assertThat(t.rows()).containsExactlyInAnyOrder("1|6", "1|5");
    refused(write, "Later writes", atOnce);

    t.undo(atOnce);
    long away = t.set("v", row -> 6, v(5));
    t.set("v", row -> 5, v(4));
    refused(write, "changed the same rows", away);
  }

  @InEachMode
  void onlyAsManyEqualRowsGoAsTheWriteMade(int version, boolean mergeOnRead) {
    create(version, mergeOnRead);
    t.insert(t.row(1, 0), t.row(1, 0), t.row(1, 5), t.row(1, 7));
    long write = t.set("v", row -> 5, v(0));
    t.set("v", row -> 5, v(7));
    t.set("v", row -> 5, v(5));

    t.undo(write);

    assertThat(t.rows()).containsExactlyInAnyOrder("1|0", "1|0", "1|5", "1|5");
  }

  @Test
  void valuesAreComparedAsTheyAreStored() {
    Types.StructType point =
        Types.StructType.of(NestedField.optional(6, "x", Types.DoubleType.get()));
    Schema columns =
        new Schema(
            NestedField.optional(1, "d", Types.DoubleType.get()),
            NestedField.optional(
                2,
                "m",
                Types.MapType.ofOptional(4, 5, Types.StringType.get(), Types.DoubleType.get())),
            NestedField.optional(3, "s", point));
    t = new LocalTable(directory, columns, PartitionSpec.unpartitioned(), 2, false);
    t.insert(
        t.row(0.0, null, null),
        t.row(Double.NaN, Map.of("a", Double.NaN), null),
        t.row(7.0, null, null));
    List<String> before = t.rows();
    long zero = t.set("d", row -> -0.0, row -> row.get(0).equals(0.0));
    long map = t.set("m", row -> Map.of(), row -> row.get(1) != null);
    long struct = t.set("s", row -> GenericRecord.create(point), row -> row.get(0).equals(7.0));

    LongStream.of(zero, map, struct).forEach(t::undo);

    assertThat(t.rows()).containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  void rowsComeBackUnderLaterColumnsAndInTheirOldPartition() {
    t =
        new LocalTable(
            directory, COLUMNS, PartitionSpec.builderFor(COLUMNS).identity("v").build(), 2, false);
    t.insert(t.row(1, 7), t.row(2, 7), t.row(3, 7));
    long first = t.delete(id(1));
    long second = t.delete(id(2));
    t.alter(
        alter ->
            alter
                .updateSchema()
                .updateColumn("v", Types.LongType.get())
                .addColumn("w", Types.LongType.get())
                .commit());
    t.set("w", row -> 9L, id(3));
    t.undo(first);
    assertThat(t.rows()).containsExactlyInAnyOrder("1|7|null", "3|7|9");

    t.alter(alter -> alter.updateSpec().removeField("v").commit());
    t.alter(alter -> alter.updateSchema().deleteColumn("v").commit());
    t.undo(second);
    assertThat(t.rows()).containsExactlyInAnyOrder("1|null", "2|null", "3|9");
  }

  @InEachMode
  void aRestoreCountsItsRowsAndCanBeUndone(int version, boolean mergeOnRead) {
    create(version, mergeOnRead);
    long start = t.insert(t.row(1, 0), t.row(2, 0), t.row(3, 0));
    List<String> before = withIds();
    long delete = t.delete(id(1));
    t.set("v", row -> 2, id(2));
    t.insert(t.row(4, 0), t.row(4, 0));

    assertThat(t.restoreOf(start).rows()).isEqualTo(new AffectedRows(2, 0, 3));
    long restore = t.land(t.restoreOf(start));
    assertThat(withIds()).containsExactlyInAnyOrderElementsOf(before);
    assertThat(t.restoreOf(start).isEmpty()).isTrue();
    refused(delete, "changed the same rows", restore);

    t.undo(restore);
    assertThat(t.rows()).containsExactlyInAnyOrder("2|2", "3|0", "4|0", "4|0");
  }

  @InEachMode
  void aRowThatAnotherUndoBroughtBackIsNotAddedAgain(int version, boolean mergeOnRead) {
    create(version, mergeOnRead);
    t.insert(t.row(1, 0), t.row(2, 0));
    long delete = t.delete(id(1));
    t.set("v", row -> 2, id(2));
    long redo = t.undo(t.undo(delete));
    long again = t.undo(delete);

    refused(redo, "changed the same rows", again);
    assertThat(t.rows()).containsExactlyInAnyOrder("1|0", "2|2");
  }

  @Test
  void aRestoreDoesNotPublishHalfOfATransaction() {
    create(2, false);
    long before = t.insert(t.row(1, 10));
    t.asOne(
        () -> {
          t.delete(id(1));
          t.insert(t.row(2, 10));
        });
    long last = t.head();
    t.insert(t.row(3, 0));

    assertThatThrownBy(() -> t.restoreOf(t.table.snapshot(last).parentId()))
        .hasMessageContainingAll("halfway", t.operation(last).toString());
    assertThat(t.restoreOf(last).rows()).isEqualTo(new AffectedRows(0, 0, 1));
    assertThat(t.restoreOf(before).rows()).isEqualTo(new AffectedRows(1, 0, 2));
  }

  @Test
  void anotherEnginesEqualityDeleteIsUndone() throws IOException {
    create(2, false);
    t.insert(t.row(1, 0), t.row(2, 0));
    Schema key = COLUMNS.select("id");
    var writer =
        new GenericFileWriterFactory.Builder(t.table)
            .equalityFieldIds(new int[] {1})
            .equalityDeleteRowSchema(key)
            .build()
            .newEqualityDeleteWriter(
                EncryptedFiles.plainAsEncryptedOutput(
                    t.table.io().newOutputFile(directory + "/deletes.parquet")),
                t.table.spec(),
                null);
    try (writer) {
      writer.write(GenericRecord.create(key).copy("id", 1));
    }
    t.table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
    long delete = t.head();
    t.undo(t.delete(id(2)));
    assertThat(t.rows()).containsExactly("2|0");

    t.land(t.undoOf(delete).plan(ReadBudget.full()));

    assertThat(t.rows()).containsExactlyInAnyOrder("1|0", "2|0");
  }

  @Test
  void manyRowsAreComparedInPartsAndNotOnARequestsThread() {
    create(2, false);
    t.insert(IntStream.range(0, 150_000).mapToObj(id -> t.row(id, 0)).toArray(Record[]::new));
    long first = t.set("v", row -> 1, id(1));
    t.set("v", row -> 2, id(2));

    assertThatThrownBy(() -> t.undoOf(first).plan(ReadBudget.brief()))
        .isInstanceOf(ReadBudget.Spent.class);
    t.undo(first);

    List<String> rows = t.rows();
    assertThat(rows).hasSize(150_000);
    assertThat(rows.stream().filter(row -> !row.endsWith("|0"))).containsExactly("2|2");
  }

  private void create(int version, boolean mergeOnRead) {
    t = new LocalTable(directory, COLUMNS, PartitionSpec.unpartitioned(), version, mergeOnRead);
  }

  private List<String> withIds() {
    return TableUtil.supportsRowLineage(t.table)
        ? t.rows(TypeUtil.join(COLUMNS, new Schema(MetadataColumns.ROW_ID)))
        : t.rows();
  }

  private void refused(long write, String why, long inTheWay) {
    assertThatThrownBy(() -> t.undo(write))
        .hasMessageContainingAll(why, t.operation(inTheWay).toString());
  }

  private static Predicate<Record> id(int id) {
    return row -> row.getField("id").equals(id);
  }

  private static Predicate<Record> v(int v) {
    return row -> row.getField("v").equals(v);
  }
}
