package io.junction.commit.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.Commit;
import io.junction.commit.Draft;
import io.junction.commit.rules.NarrowedColumns;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** No rows get under a column that is too narrow for them. */
class NarrowingTest {
  @TempDir Path directory;
  private LocalTable t;

  static Stream<Arguments> widenings() {
    BigDecimal one = BigDecimal.ONE;
    return Stream.of("full", "none")
        .flatMap(
            metrics ->
                Stream.of(
                    Arguments.of(metrics, "int", 1, "long", 1L << 40),
                    Arguments.of(metrics, "float", 1f, "double", 1e300),
                    Arguments.of(
                        metrics, "decimal(3, 0)", one, "decimal(20, 0)", one.movePointRight(15))));
  }

  @ParameterizedTest
  @MethodSource("widenings")
  void anotherEngineCannotLandWideFilesAfterTheUndo(
      String metrics, String narrow, Object small, String wide, Object large) {
    create(Types.fromPrimitiveString(narrow));
    t.table.updateProperties().set("write.metadata.metrics.default", metrics).commit();
    long start = t.insert(t.row(small));
    long widen = widen(wide);
    DataFile late = file(large);
    long insert = t.insert(t.row(large));
    t.undo(insert);
    t.undo(widen);

    check(appending(file(small)));
    check(movingMainTo(start));
    assertThatThrownBy(() -> check(appending(late))).hasMessageContaining("wider type");
    assertThatThrownBy(() -> check(movingMainTo(insert))).hasMessageContaining("wider type");
  }

  @Test
  void wideRowsOnAnotherBranchAreInTheWay() {
    create(Types.IntegerType.get());
    t.insert(t.row(1));
    t.table.newAppend().appendFile(file(2)).toBranch("old").commit();
    long widen = widen("long");
    t.table.newAppend().toBranch("old").commit();
    t.table.newAppend().appendFile(file(1L << 40)).toBranch("audit").commit();

    assertThatThrownBy(() -> t.undo(widen)).hasMessageContainingAll("'audit'", "stored as BIGINT");
    t.table.manageSnapshots().removeBranch("audit").commit();
    t.undo(widen);

    assertThat(t.table.schema().findType("c")).isEqualTo(Types.IntegerType.get());
  }

  @Test
  void stringsDoNotComeBackUnderALowerLimit() {
    create(Types.ListType.ofOptional(2, Types.StringType.get()));
    long fitting = t.insert(t.row(List.of("a\uD83D\uDE00c")));
    long both = t.insert(t.row(List.of("a", "abcd")));
    long deleteLong = t.delete(row -> row.get(0, List.class).size() == 2);
    long deleteShort = t.delete(row -> true);
    TableMetadata unlimited = t.metadata();
    t.alter(alter -> alter.updateProperties().set(LengthLimits.PREFIX + 2, "3").commit());

    assertThat(LengthLimits.allow(unlimited, t.metadata())).isFalse();
    assertThat(LengthLimits.allow(t.metadata(), unlimited)).isTrue();
    assertThatThrownBy(() -> t.restoreOf(both)).hasMessageContaining("more than 3 characters");
    assertThatThrownBy(() -> t.undo(deleteLong)).hasMessageContaining("more than 3 characters");
    assertThat(t.restoreOf(fitting).isEmpty()).isFalse();
    t.undo(deleteShort);
    assertThat(t.rows()).hasSize(1);
  }

  private void create(Type type) {
    Schema columns = new Schema(NestedField.optional(1, "c", type));
    t = new LocalTable(directory, columns, PartitionSpec.unpartitioned(), 2, false);
  }

  private long widen(String type) {
    return t.alter(
        alter -> alter.updateSchema().updateColumn("c", Types.fromPrimitiveString(type)).commit());
  }

  private DataFile file(Object value) {
    return t.file(t.table.schema(), List.of(t.row(value)));
  }

  private Commit appending(DataFile file) {
    TableMetadata base = t.metadata();
    return Commit.to(base)
        .addingToMain(
            base, new Draft(base, t.table.io()).table().newAppend().appendFile(file).apply());
  }

  private Commit movingMainTo(long snapshotId) {
    List<MetadataUpdate> move =
        TableMetadata.buildFrom(t.metadata())
            .setBranchSnapshot(snapshotId, "main")
            .build()
            .changes();
    return new Commit(List.of(), move);
  }

  private void check(Commit commit) {
    NarrowedColumns.check(t.table.io(), commit, t.metadata());
  }
}
