package io.junction.commit.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.SqlTypes;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The undo of an ALTER, with later changes and later rows. */
class DefinitionUndoTest {
  private static final Type INT = Types.IntegerType.get();
  private static final Schema COLUMNS =
      new Schema(
          NestedField.required(1, "id", INT),
          NestedField.optional(2, "a", INT),
          NestedField.optional(
              3,
              "s",
              Types.StructType.of(
                  NestedField.optional(4, "x", INT), NestedField.optional(5, "y", INT))));

  private LocalTable t;

  @BeforeEach
  void create(@TempDir Path directory) {
    t = new LocalTable(directory, COLUMNS, PartitionSpec.unpartitioned(), 2, false);
    t.insert(t.row(1, 10), t.row(2, 20));
  }

  @Test
  void aDroppedColumnComesBackWithItsValuesBesideLaterChanges() {
    long drop = columns(c -> c.deleteColumn("a").deleteColumn("s.x"));
    columns(c -> c.addColumn("b", INT).renameColumn("s.y", "z"));
    t.insert(t.row(3, null, 7));
    t.undo(t.delete(row -> true));

    long undo = t.undo(drop);

    assertThat(SqlTypes.ddl(t.table.schema().asStruct()))
        .isEqualTo("STRUCT<id: INT, a: INT, s: STRUCT<x: INT, z: INT>, b: INT>");
    assertThat(t.rows())
        .containsExactlyInAnyOrder("1|10|null|null", "2|20|null|null", "3|null|null|7");
    refused(drop, "undone already", undo);
    t.undo(undo);
    assertThat(t.table.schema().findField("a")).isNull();
  }

  @Test
  void aRewriteThatLostTheValuesIsInTheWayUntilItIsUndone() {
    long drop = columns(c -> c.deleteColumn("a"));
    long delete = t.delete(row -> row.get(0).equals(1));
    refused(drop, "without their values of the column `a`", delete);

    t.undo(delete);
    t.undo(drop);

    assertThat(t.rows()).containsExactlyInAnyOrder("1|10|null", "2|20|null");
  }

  @Test
  void aLaterChangeOfTheSameThingIsInTheWay() {
    long drop = columns(c -> c.deleteColumn("a"));
    refused(drop, "has taken the name", columns(c -> c.addColumn("A", INT)));
    long rename = columns(c -> c.renameColumn("id", "k"));
    refused(rename, "changed again", columns(c -> c.renameColumn("k", "l")));
    long add = columns(c -> c.addColumn("p", INT));
    refused(add, "cannot go back", t.alter(alter -> alter.updateSpec().addField("p").commit()));
    long set = t.alter(alter -> alter.updateProperties().set("k", "1").commit());
    refused(set, "'k'", t.alter(alter -> alter.updateProperties().set("k", "2").commit()));
  }

  @Test
  void laterRowsMustFitTheOldColumns() {
    long add = columns(c -> c.addColumn("b", INT));
    long loosen = columns(c -> c.makeColumnOptional("id"));
    long widen = columns(c -> c.updateColumn("a", Types.LongType.get()));
    long insert = t.insert(t.row(null, 1L << 40, null, 5));
    refused(add, "values into the column `b`", insert);
    refused(loosen, "must not be NULL", insert);
    refused(widen, "stored as BIGINT", insert);

    long undo = t.undo(insert);
    LongStream.of(add, loosen, widen).forEach(t::undo);

    assertThat(t.table.schema().sameSchema(COLUMNS)).isTrue();
    assertThatThrownBy(() -> t.undo(undo)).hasMessageContaining("no longer fit");
    assertThatThrownBy(() -> t.restoreOf(insert)).hasMessageContaining("no longer fit");
  }

  @Test
  void partitioningOrderAndPropertiesGoBackAndSecretsAreNotRecorded() {
    t.alter(alter -> alter.updateProperties().set("kept", "1").set("old", "1").commit());
    Map<String, String> expected = new HashMap<>(t.table.properties());
    long change =
        t.alter(
            alter -> {
              alter.updateSpec().addField("a").commit();
              alter.replaceSortOrder().asc("id").commit();
              alter.updateSchema().moveFirst("s").commit();
              alter
                  .updateProperties()
                  .set("kept", "2")
                  .remove("old")
                  .set("new", "1")
                  .set("db.password", "hunter2")
                  .commit();
            });
    t.insert(t.row(null, 3, 30));

    assertThat(t.table.snapshot(change).summary().toString()).doesNotContain("hunter2");
    assertThat(t.undoOf(change).warnings()).singleElement().asString().contains("db.password");
    t.undo(change);

    expected.put("db.password", "hunter2");
    assertThat(t.table.properties()).isEqualTo(expected);
    assertThat(t.table.spec().isUnpartitioned()).isTrue();
    assertThat(t.table.sortOrder().isUnsorted()).isTrue();
    assertThat(t.rows()).containsExactlyInAnyOrder("1|10|null", "2|20|null", "3|30|null");
  }

  private long columns(UnaryOperator<UpdateSchema> change) {
    return t.alter(alter -> change.apply(alter.updateSchema()).commit());
  }

  private void refused(long write, String why, long inTheWay) {
    assertThatThrownBy(() -> t.undo(write))
        .hasMessageContainingAll(why, t.operation(inTheWay).toString());
  }
}
