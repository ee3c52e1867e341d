package io.junction.commit.compact;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes that land between a rewrite and its commit. {@link TestTable#land} compares the rows. */
class RacesTest {
  private static final long KEEPS_ROWS = 1 << 20;
  private static final long KEEPS_NO_ROWS = 0;

  @TempDir Path directory;

  /** apache/iceberg#10312: the delete was dropped as older than all that the rewrite kept. */
  @Test
  void aLaterEqualityDeleteAppliesToTheNewFile() throws Exception {
    TestTable t = new TestTable(directory);
    t.append(t.ids(1, 3), t.ids(3, 5));
    t.deleteId(4);
    t.append(t.file(t.row(4, "again")));
    Rewrite rewrite = t.written(t.plan(Planner::thorough), KEEPS_NO_ROWS);

    t.deleteId(2);
    t.append(t.ids(5, 6));

    assertThat(t.land(rewrite)).matches(f -> f.dataFiles() == 3 && f.deleteFiles() == 1);
    assertThat(t.rows()).containsExactlyInAnyOrder("1|v1", "3|v3", "4|again", "5|v5");
    t.compact(Planner::thorough);
    assertThat(t.total("delete-files")).isEqualTo("0");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aSmallGroupCatchesUpAsOftenAsItMust(int version) throws Exception {
    TestTable t = new TestTable(directory, "format-version=" + version);
    DataFile updated = t.ids(0, 2);
    DataFile thinned = t.ids(2, 5);
    DataFile deleted = t.ids(5, 6);
    t.append(updated, thinned, deleted, t.ids(6, 8));
    Rewrite rewrite = t.written(t.plan(Planner::thorough), KEEPS_ROWS);

    t.table.newOverwrite().deleteFile(updated).addFile(t.file(t.row(0, "new"))).commit();
    t.deleteId(7);
    assertThat(rewrite.commitOn(t.metadata())).isPresent();
    t.deleteAt(thinned, 1);
    t.table.newDelete().deleteFile(deleted).commit();

    assertThat(t.land(rewrite).dataFiles()).isEqualTo(2);
    assertThat(t.files()).hasSize(2);
    assertThat(t.total("records")).isEqualTo("4");
    assertThat(t.total("delete-files")).isEqualTo("0");
  }

  @Test
  void aLargeGroupGivesWayAndTheOthersLand() throws Exception {
    TestTable t = new TestTable(directory);
    t.table.updateSpec().addField("text").commit();
    DataFile raced = t.file(t.row(1, "a"), t.row(2, "a"));
    t.append(raced, t.file(t.row(3, "a")), t.file(t.row(4, "b")), t.file(t.row(5, "b")));
    Rewrite rewrite = t.written(t.plan(Planner::thorough), KEEPS_NO_ROWS);

    t.deleteAt(raced, 0);

    assertThat(t.land(rewrite)).matches(f -> f.dataFiles() == 2 && f.deleteFiles() == 0);
    assertThat(t.files()).hasSize(3);
  }

  @Test
  void rowsThatARollbackBringsBackStay() throws Exception {
    TestTable t = new TestTable(directory);
    DataFile first = t.ids(0, 2);
    t.append(first, t.ids(2, 3), t.ids(3, 4));
    long before = t.head();
    t.deleteAt(first, 0);
    Rewrite rewrite = t.written(t.plan(Planner::thorough), KEEPS_ROWS);

    t.table.manageSnapshots().rollbackTo(before).commit();

    assertThat(t.land(rewrite).dataFiles()).isEqualTo(2);
    assertThat(t.rows()).hasSize(4);
  }

  @Test
  void ofTwoCompactionsOneLands() throws Exception {
    TestTable t = new TestTable(directory);
    t.append(t.ids(0, 1), t.ids(1, 2));
    Rewrite second = t.written(t.plan(Planner::thorough), KEEPS_ROWS);
    Rewrite first = t.written(t.plan(Planner::thorough), KEEPS_ROWS);
    t.commit(first);

    assertThat(t.land(second)).isEqualTo(Figures.NONE);
    assertThat(t.stored("compacted-")).hasSize(1);
  }

  @Test
  void aChangeOfColumnsVoidsTheNewFiles() throws Exception {
    TestTable t = new TestTable(directory);
    t.append(t.ids(0, 1), t.ids(1, 2));
    Rewrite rewrite = t.written(t.plan(Planner::thorough), KEEPS_ROWS);

    t.table.updateSchema().updateColumn("id", Types.LongType.get()).commit();

    assertThat(t.land(rewrite)).isEqualTo(Figures.NONE);
  }

  @Test
  void rowsKeepTheIdsThatAnUpgradeGaveThemMeanwhile() throws Exception {
    TestTable t = new TestTable(directory);
    t.append(t.ids(0, 1));
    t.append(t.ids(1, 2));
    Rewrite rewrite = t.written(t.plan(Planner::thorough), KEEPS_ROWS);

    t.table.updateProperties().set("format-version", "3").commit();
    t.append(t.ids(2, 3));

    assertThat(t.land(rewrite).dataFiles()).isZero();
  }
}
