package io.junction.commit.compact;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.MetadataTableUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlannerTest {
  private static final long MIB = 1 << 20;
  private static final RecentWrites COPY_ON_WRITE =
      new RecentWrites(Instant.MAX, true, Instant.MAX, Set.of());

  @TempDir Path directory;
  private TestTable t;

  @BeforeEach
  void createTable() {
    t = new TestTable(directory);
  }

  @Test
  void theScheduleWaitsForFiveFilesAndACallerForTwo() {
    t.append(listed(4, 1, 1_000));
    assertThat(routine(RecentWrites.NONE)).isEmpty();
    assertThat(sizes(t.plan(Planner::thorough))).containsExactly(4);

    t.append(listed(1, 1, 1_000));
    assertThat(routine(RecentWrites.NONE)).containsExactly(5);
  }

  @Test
  void aLargeFileIsNotRewrittenForAFewRows() {
    t.append(listed(1, 1_000_000, 50 * MIB));
    t.append(listed(20, 1, 1_000));
    assertThat(routine(RecentWrites.NONE)).containsExactly(20);

    t.append(listed(3, 200_000, 10 * MIB));
    assertThat(routine(RecentWrites.NONE)).containsExactly(24);
  }

  @Test
  void filesStaySmallWhileStatementsRewriteThem() {
    t.append(listed(80, 120, 2_000));
    t.append(listed(120, 1, 1_000));
    assertThat(routine(COPY_ON_WRITE)).containsExactly(120);
    assertThat(routine(RecentWrites.NONE)).containsExactly(200);

    t.append(listed(20, 120, 2_000));
    assertThat(routine(COPY_ON_WRITE)).containsExactlyInAnyOrder(120, 100);
  }

  @Test
  void anOccasionalRewriteKeepsFilesFromGrowingLarge() {
    RecentWrites lately = new RecentWrites(null, false, Instant.MAX, Set.of());
    t.append(listed(80, 120, 4_000));
    assertThat(routine(lately)).containsExactly(80);

    t.append(listed(5, 50_000, MIB));
    assertThat(routine(lately)).isEmpty();
    assertThat(routine(RecentWrites.NONE)).containsExactly(85);
  }

  @Test
  void aRunIsBoundedAndSaysThatMoreIsLeft() {
    t.append(listed(50, 1_000_000, 100 * MIB));

    Plan plan = t.plan(Planner::thorough);

    assertThat(sizes(plan)).containsExactly(5, 5);
    assertThat(plan.more()).isTrue();
  }

  @Test
  void recentWritesEndAMinuteAfterTheLastOfAUser() throws Exception {
    DataFile first = t.ids(0, 1);
    t.append(first, t.ids(1, 2), t.ids(2, 3));
    assertThat(RecentWrites.of(t.metadata(), Instant.now()).rewriteFiles()).isFalse();
    t.table.newDelete().deleteFile(first).commit();
    Instant quiet = Instant.ofEpochMilli(t.table.currentSnapshot().timestampMillis() + 60_000);
    Instant hourOver = quiet.plusSeconds(59 * 60);
    t.compact(Planner::thorough);

    assertThat(RecentWrites.of(t.metadata(), quiet.minusSeconds(30)))
        .isEqualTo(new RecentWrites(quiet, true, hourOver, Set.of(2L)));
    assertThat(RecentWrites.of(t.metadata(), quiet))
        .isEqualTo(new RecentWrites(null, false, hourOver, Set.of()));
    assertThat(RecentWrites.of(t.metadata(), hourOver)).isEqualTo(RecentWrites.NONE);
  }

  @Test
  void aFewDeletesAreFoldedInOnceTheTableIsQuiet() {
    DataFile file = t.ids(0, 100);
    t.append(file);
    t.deleteAt(file, 1);

    assertThat(routine(RecentWrites.of(t.metadata(), Instant.now()))).isEmpty();
    assertThat(routine(RecentWrites.NONE)).containsExactly(1);
  }

  @Test
  void manifestsMergeAndDanglingDeletesGoWithoutARewrite() throws Exception {
    DataFile gone = t.ids(0, 2);
    t.table.updateProperties().set("write.target-file-size-bytes", "1").commit();
    t.append(t.ids(2, 3));
    long firstAppend = t.head();
    t.append(gone, t.ids(3, 4));
    t.deleteAt(gone, 0);
    t.table.newDelete().deleteFile(gone).commit();

    assertThat(t.compact(Planner::thorough)).isEqualTo(new Figures(0, 1, 0, 0));
    t.append(t.ids(4, 5));
    t.compact(Planner::manifestsOnly);

    assertThat(t.table.currentSnapshot().allManifests(t.table.io()))
        .singleElement()
        .matches(m -> m.content() == ManifestContent.DATA && m.existingFilesCount() == 3);
    assertThat(t.files().stream().map(task -> task.file().dataSequenceNumber()))
        .containsExactlyInAnyOrder(1L, 2L, 6L);
    assertThat(addedBy()).contains(firstAppend).doesNotHaveDuplicates().doesNotContain(t.head());
    assertThat(t.plan(Planner::thorough).isEmpty()).isTrue();
  }

  private List<Long> addedBy() throws IOException {
    List<Long> ids = new ArrayList<>();
    Table entries =
        MetadataTableUtils.createMetadataTableInstance(t.table, MetadataTableType.ENTRIES);
    try (CloseableIterable<FileScanTask> tasks =
        entries.newScan().select("snapshot_id").planFiles()) {
      tasks.forEach(
          task -> task.asDataTask().rows().forEach(row -> ids.add(row.get(0, Long.class))));
    }
    return ids;
  }

  private List<Integer> routine(RecentWrites recent) {
    return sizes(t.plan(planner -> planner.routine(recent)));
  }

  private static List<Integer> sizes(Plan plan) {
    return plan.groups().stream().map(group -> group.files().size()).toList();
  }

  /** Files that exist only in the metadata. */
  private DataFile[] listed(int count, long rows, long bytes) {
    return Stream.generate(
            () ->
                DataFiles.builder(t.table.spec())
                    .withPath("/" + UUID.randomUUID() + ".parquet")
                    .withRecordCount(rows)
                    .withFileSizeInBytes(bytes)
                    .build())
        .limit(count)
        .toArray(DataFile[]::new);
  }
}
