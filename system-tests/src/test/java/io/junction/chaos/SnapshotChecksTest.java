package io.junction.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.lab.EngineFiles;
import io.junction.lab.RetainedTable;
import io.junction.lab.Violation;
import io.junction.lab.Violation.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checks of upkeep can fail: each fault is planted in a real table of one row. */
class SnapshotChecksTest {
  private static final Duration RETENTION = Duration.ofMinutes(1);

  private final UUID id = UUID.randomUUID();
  private final List<Snapshot> trimmed = new ArrayList<>();
  private final SnapshotReads reads = new SnapshotReads(this::tables);
  private Instant now = Instant.now();
  private final SnapshotWatch watch = new SnapshotWatch(this::tables, RETENTION, () -> now);
  private Table table;
  private DataFile file;
  private Snapshot first;

  @BeforeEach
  void oneRow() {
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("test", Map.of());
    catalog.createNamespace(Namespace.of("ws"));
    Schema schema = new Schema(Types.NestedField.required(1, "slot", Types.IntegerType.get()));
    table = catalog.createTable(TableIdentifier.of("ws", "t"), schema);
    file = EngineFiles.ofRow(table, 1);
    table.newAppend().appendFile(file).set("carbon.operation-id", "first").commit();
    first = table.currentSnapshot();
  }

  @ParameterizedTest
  @CsvSource({"1,", "2, COMPACTION_CHANGED_ROWS", "1 1, COMPACTION_CHANGED_ROWS"})
  void aCompactionMustKeepTheRows(String slots, Kind expected) {
    // Iceberg itself refuses a rewrite that adds more rows than it removes.
    DataFile other = EngineFiles.ofRow(table, 9);
    table.newAppend().appendFile(other).commit();
    table.rewriteManifests().clusterBy(any -> 1).commit();
    reads.check();
    assertThat(reads.noMergeCompared()).isPresent();
    var rewrite = table.newRewrite().deleteFile(file).deleteFile(other);
    for (String slot : slots.split(" ", -1)) {
      rewrite.addFile(EngineFiles.ofRow(table, Integer.valueOf(slot)));
    }
    if (!slots.contains(" ")) {
      rewrite.addFile(EngineFiles.ofRow(table, 9));
    }
    rewrite.commit();

    reads.check();

    assertThat(kinds(reads.violations()))
        .isEqualTo(expected == null ? List.of() : List.of(expected));
    assertThat(reads.compactionsCompared()).isEqualTo(2);
    assertThat(reads.noMergeCompared()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"list, true", "manifest, true", "data, true", "data, false"})
  void aTrimmedSnapshotMustKeepItsFiles(String which, boolean readBefore) {
    String manifest = first.allManifests(table.io()).get(0).path();
    compact("second");
    trimmed.add(first);
    removeFirst();
    if (readBefore) {
      reads.check();
      assertThat(reads.violations()).isEmpty();
      assertThat(reads.snapshotsRead()).isEqualTo(2);
    }

    table
        .io()
        .deleteFile(
            switch (which) {
              case "list" -> first.manifestListLocation();
              case "manifest" -> manifest;
              default -> file.location();
            });
    reads.check();

    assertThat(kinds(reads.violations())).containsExactly(Kind.UNREADABLE_SNAPSHOT);
  }

  @Test
  void aDamagedFileShowsWhenAllIsReadAgain() {
    reads.check();
    ((InMemoryFileIO) table.io()).addFile(file.location(), new byte[3]);
    reads.checkAfresh();
    assertThat(kinds(reads.violations())).containsExactly(Kind.UNREADABLE_SNAPSHOT);
  }

  @Test
  void aSnapshotMayExpireWhileItIsRead() {
    compact("second");
    List<RetainedTable> before = tables();
    removeFirst();
    table.io().deleteFile(file.location());
    Iterator<List<RetainedTable>> looks = List.of(before, tables()).iterator();
    SnapshotReads overtaken = new SnapshotReads(looks::next);

    overtaken.check();

    assertThat(looks).isExhausted();
    assertThat(overtaken.violations()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"second, 59, EXPIRED_EARLY", "second, 60,", "first, 0,"})
  void aHeadMustBeKeptForTheRetention(String nextSigner, int seconds, Kind expected) {
    watch.look();
    compact(nextSigner);
    trimmed.add(first);
    removeFirst();
    assertThat(kinds(watch.overdue())).containsExactly(Kind.KEPT_TOO_LONG);
    assertThat(watch.violations()).isEmpty();

    now = Instant.ofEpochMilli(table.currentSnapshot().timestampMillis()).plusSeconds(seconds);
    trimmed.clear();

    assertThat(watch.overdue()).isEmpty();
    assertThat(kinds(watch.violations()))
        .isEqualTo(expected == null ? List.of() : List.of(expected));
    assertThat(watch.seen(id)).hasSize(2);
  }

  private void compact(String signer) {
    table
        .newRewrite()
        .deleteFile(file)
        .addFile(EngineFiles.ofRow(table, 1))
        .set("carbon.operation-id", signer)
        .commit();
  }

  private void removeFirst() {
    table
        .expireSnapshots()
        .expireSnapshotId(first.snapshotId())
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
        .commit();
  }

  private List<RetainedTable> tables() {
    var metadata = ((HasTableOperations) table).operations().refresh();
    return List.of(new RetainedTable(id, "t", metadata, List.copyOf(trimmed), table.io()));
  }

  private static List<Kind> kinds(List<Violation> violations) {
    return violations.stream().map(Violation::kind).toList();
  }
}
