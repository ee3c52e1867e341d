package io.junction.service.maintenance;

import static io.junction.service.maintenance.CleanedTable.NO_WAITS;
import static io.junction.service.maintenance.CleanedTable.data;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.junction.contract.JunctionException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.BadRequestException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What Clean promises on any storage. The numbers are those of reports in apache/iceberg. */
abstract class CleanContract {
  /** Stands for a killed worker. */
  private static final class Crash extends Error {
    private static final long serialVersionUID = 1L;
  }

  CleanedTable table;

  abstract CleanLake lake();

  /** Other ways to write the table's location. */
  abstract List<String> spellingsOf(String location);

  @BeforeEach
  void newTable() {
    table = lake().newTable();
  }

  @Test
  void expiredFilesAndOrphansGoAfterAPreview() {
    String old = table.write("data/old.parquet");
    Snapshot first = table.append(old);
    table.append(table.write("data/kept.parquet"));
    Snapshot second = table.face().currentSnapshot();
    table.delete(old);
    table.expire(first, second);
    table.write("data/_day=1/a b#?%2F+.parquet");
    table.write("metadata/00001-lost.metadata.json");
    Set<String> before = table.stored();
    int unneeded = before.size() - table.reached().size();

    TaskRun dry = new TaskRun(table.dataset(), "ed", true, true, () -> true);
    TaskResult preview = lake().get(Clean.class).run(dry, NO_WAITS);
    assertThat(table.stored()).isEqualTo(before);
    TaskResult result = table.clean();

    table.assertWholeAndTidy();
    assertThat(table.has(old)).isFalse();
    assertThat(result.filesRemoved()).isEqualTo(unneeded).isEqualTo(preview.filesRemoved());
    assertThat(result.bytesRemoved()).isPositive().isEqualTo(preview.bytesRemoved());
    assertThat(result.nextDue()).isNull();
    assertThat(
            lake()
                .db
                .one(
                    String.class,
                    "SELECT verb || ' ' || outcome FROM operations WHERE id = ?",
                    result.operationId()))
        .isEqualTo("CLEAN committed");
    assertThat(table.clean().operationId()).isNull();
  }

  /** 10982: an older snapshot still has the file that the expired one removed. */
  @Test
  void expiryByIdKeepsTheFilesOfOlderSnapshots() {
    String file = table.write("data/a.parquet");
    table.append(file);
    Snapshot removal = table.delete(file);
    table.append(table.write("data/b.parquet"));
    table.expire(removal);

    assertThat(table.clean().filesRemoved()).isPositive();
    assertThat(table.has(file)).isTrue();
    table.assertWholeAndTidy();
  }

  /** 13568. */
  @Test
  void everyBranchAndTagKeepsItsFiles() {
    String file = table.write("data/a.parquet");
    Snapshot first = table.append(file);
    table.face().manageSnapshots().createBranch("side", first.snapshotId()).commit();
    String onSide = table.write("data/side.parquet");
    table.face().newFastAppend().appendFile(data(onSide)).toBranch("side").commit();
    Snapshot removal = table.delete(file);
    String tagged = table.write("data/tagged.parquet");
    long tag = table.append(tagged).snapshotId();
    table.face().manageSnapshots().createTag("then", tag).commit();
    table.delete(tagged);
    table.expire(first, removal);

    assertThat(table.clean().filesRemoved()).isPositive();
    assertThat(List.of(file, onSide, tagged)).allMatch(table::has);
    table.assertWholeAndTidy();
  }

  /** 17304. */
  @Test
  void aPathThatWasRemovedAndAddedAgainStays() {
    String file = table.write("data/a.parquet");
    Snapshot first = table.append(file);
    Snapshot removal = table.delete(file);
    table.append(file);
    table.expire(first, removal);

    assertThat(table.clean().filesRemoved()).isPositive();
    assertThat(table.has(file)).isTrue();
    table.assertWholeAndTidy();
  }

  /** 4194. */
  @Test
  void theFilesOfAWriteInFlightStay() {
    var write = table.face().newFastAppend().appendFile(data(table.write("data/a.parquet")));
    write.apply();

    TaskResult result = table.clean(new CleanWaits(Duration.ofHours(1), Duration.ZERO), () -> true);
    write.commit();

    assertThat(result.filesRemoved()).isZero();
    assertThat(result.nextDue()).isAfter(Instant.now().plus(Duration.ofMinutes(50)));
    table.assertWhole();
    table.clean();
    table.assertWholeAndTidy();
  }

  /** 4194. */
  @Test
  void aFileStaysHoweverItsPathIsSpelled() {
    List<String> files = new ArrayList<>();
    var append = table.upstream().newFastAppend();
    String home = table.face().location();
    for (String spelling : spellingsOf(home)) {
      String path = "data/" + files.size() + ".parquet";
      files.add(table.write(path));
      append.appendFile(data(spelling + "/" + path));
    }
    files.add(table.write("data/a b/escaped.parquet"));
    append.appendFile(data(home + "/data/a%20b/escaped.parquet"));
    files.add(table.write("data/a%3Db/unescaped.parquet"));
    append.appendFile(data(home + "/data/a=b/unescaped.parquet"));
    files.add(table.write("data/slashes.parquet"));
    append.appendFile(data(home + "//data/x/../slashes.parquet"));
    files.add(table.write("data/c=US/case.parquet"));
    append.appendFile(data(home + "/data/c=us/case.parquet"));
    append.commit();
    table.write("data/other/escaped.parquet");

    assertThat(table.clean().filesRemoved()).isEqualTo(1);
    assertThat(files).allMatch(table::has);
  }

  @Test
  void aCrashAtAnyStepLosesNothingAndTheNextRunFinishes() {
    String live = table.write("data/live.parquet");
    table.append(live);
    int step = 0;
    for (boolean crashed = true; crashed; step++) {
      Snapshot expired = table.append(table.write("data/" + step + ".parquet"));
      table.delete(table.face().location() + "/data/" + step + ".parquet");
      table.expire(expired);
      table.write("data/orphan-" + step + ".parquet");

      BooleanSupplier crash =
          at(
              step,
              () -> {
                throw new Crash();
              });
      Throwable thrown = catchThrowable(() -> table.clean(NO_WAITS, crash));
      crashed = thrown != null;
      assertThat(thrown == null || thrown instanceof Crash).as("%s", thrown).isTrue();
      assertThat(table.stored()).containsAll(table.reached());
      table.clean();
      table.assertWholeAndTidy();
    }
    assertThat(step).isGreaterThan(8);
  }

  @Test
  void aLateCommitAtAnyStepLandsWholeOrIsRefused() {
    List<Boolean> landed = new ArrayList<>();
    for (int step = 0; landed.size() == step; step++) {
      String late = table.write("data/" + step + ".parquet");
      Runnable commit =
          () -> {
            Throwable refusal = catchThrowable(() -> table.append(late));
            if (refusal != null) {
              assertThat(refusal)
                  .isInstanceOf(BadRequestException.class)
                  .hasMessageContaining("Clean");
            }
            landed.add(refusal == null);
          };
      table.clean(NO_WAITS, at(step, commit));
      assertThat(table.stored()).as("at step %s", step).containsAll(table.reached());
    }
    assertThat(landed).startsWith(true, true, true, true).endsWith(false, false, false);
  }

  @Test
  void aDeletedFileIsRefusedAlsoOnceItIsForgotten() {
    String late = table.write("data/late.parquet");
    table.clean();
    lake().db.update("UPDATE clean_candidates SET deleted_at = deleted_at - interval '2 days'");
    table.clean();

    assertThat(lake().db.list(Long.class, "SELECT bytes FROM clean_candidates WHERE path IS NULL"))
        .isEmpty();
    assertThatThrownBy(() -> table.append(late)).hasMessageContaining("not in storage");
    assertThat(table.upstream().snapshots()).isEmpty();
  }

  @Test
  void aFileThatIsPutBackWaitsAgain() {
    String file = table.write("data/a.parquet");
    table.write("data/A.parquet");
    table.clean();
    table.assertWholeAndTidy();
    table.write("data/a.parquet");

    table.clean(new CleanWaits(Duration.ofHours(1), Duration.ZERO), () -> true);

    assertThat(table.has(file)).isTrue();
  }

  @Test
  void aRestoredLedgerCatchesUpAndCostsNoFile() {
    Snapshot first = table.append(table.write("data/a.parquet"));
    String backedUp = ((BaseTable) table.upstream()).operations().current().metadataFileLocation();
    Snapshot lost = table.append(table.write("data/b.parquet"));
    String orphan = table.write("data/of-a-lost-record.parquet");
    lake().db.update("DELETE FROM operations WHERE snapshot_id = ?", lost.snapshotId());
    lake()
        .db
        .update(
            "UPDATE iceberg_tables SET metadata_location = ? WHERE table_name = ?",
            backedUp,
            table.dataset().upstreamName());
    lake().db.update("UPDATE workspaces SET compared_in = NULL");

    TaskResult held = lake().get(Clean.class).run(table.run(() -> true));

    assertThat(held.note()).contains("restored");
    assertThat(held.nextDue()).isAfter(Instant.now());
    assertThat(table.upstream().snapshots())
        .map(Snapshot::snapshotId)
        .containsExactly(first.snapshotId(), lost.snapshotId());
    assertThat(table.has(orphan)).isTrue();
    table.assertWhole();
  }

  @Test
  void anUnreadableManifestStopsEverything() {
    Snapshot first = table.append(table.write("data/a.parquet"));
    table.write("data/orphan.parquet");
    ManifestFile manifest = first.allManifests(table.face().io()).get(0);
    table.write(manifest.path().substring(table.face().location().length() + 1));
    assertNothingGoes();
    table.face().io().deleteFile(manifest.path());
    assertNothingGoes();
    table.face().io().deleteFile(first.manifestListLocation());
    assertNothingGoes();
  }

  @Test
  void anErasureTakesTheLogAtOnceAndLeavesLaterFiles() {
    String erased = table.write("data/name=ann/a.parquet");
    Snapshot first = table.append(erased);
    table.delete(erased);
    table.expire(first);
    Clean clean = lake().get(Clean.class);

    assertThat(clean.now(table.run(() -> true), Instant.now().minusSeconds(600)).filesRemoved())
        .isZero();
    assertThat(clean.now(table.run(() -> true), Instant.now()).nextDue()).isNull();

    assertThat(table.stored())
        .filteredOn(file -> !table.reachedBy(table.face().currentSnapshot()).contains(file))
        .hasSize(1)
        .isSubsetOf(ReachableFileUtil.metadataFileLocations(table.upstream(), false));
    assertThat(table.has(table.face().location() + "/data/name=ann")).isFalse();
    assertThat(lake().db.list(String.class, "SELECT path FROM clean_candidates WHERE path ~ 'ann'"))
        .isEmpty();
    table.append(table.write("data/next.parquet"));
  }

  void assertNothingGoes() {
    Set<String> before = table.stored();
    assertThatThrownBy(table::clean)
        .isInstanceOf(JunctionException.class)
        .hasMessageContaining("deletes nothing");
    assertThat(table.stored()).isEqualTo(before);
  }

  /** A heartbeat that does something when it is asked for the given time. */
  static BooleanSupplier at(int step, Runnable action) {
    AtomicInteger calls = new AtomicInteger();
    return () -> {
      if (calls.getAndIncrement() == step) {
        action.run();
      }
      return true;
    };
  }

  /** A heartbeat that does something the first time that a condition holds. */
  static BooleanSupplier when(BooleanSupplier condition, Runnable action) {
    AtomicBoolean done = new AtomicBoolean();
    return () -> {
      if (!done.get() && condition.getAsBoolean()) {
        done.set(true);
        action.run();
      }
      return true;
    };
  }
}
