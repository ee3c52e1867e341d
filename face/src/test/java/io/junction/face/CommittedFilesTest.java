package io.junction.face;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.javalin.Javalin;
import io.junction.commit.CleanedFiles;
import io.junction.commit.CommitFiles;
import io.junction.commit.StoredFiles;
import io.junction.commit.storage.Storage;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Datasets;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The files that a commit names, on a file system. */
class CommittedFilesTest {
  private static final Schema COLUMNS =
      new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get()));

  @RegisterExtension final Kit kit = new Kit();
  @TempDir Path elsewhere;

  @Test
  void theyAreSyncedBeforeTheIntentAndTheMetadataFileBeforeItsPointer() throws IOException {
    Table table = create("t");
    Path home = path(table.location());
    Path old = write(home.resolve("data/old.parquet"));
    table.newAppend().appendFile(data(old.toString())).commit();
    Path rows = write(home.resolve("data/day=1/hour=2/rows.parquet"));
    Path checksums = write(rows.resolveSibling(".rows.parquet.crc"));
    Path deletes = write(home.resolve("data/day=3/deletes.parquet"));
    sql(
        "CREATE TABLE moments (what text, at timestamptz DEFAULT clock_timestamp())",
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO moments VALUES (TG_NAME); RETURN NEW; END'",
        "CREATE TRIGGER intent BEFORE UPDATE ON operations FOR EACH ROW WHEN (NEW.intent = 'unresolved') EXECUTE FUNCTION note()",
        "CREATE TRIGGER pointer BEFORE UPDATE ON iceberg_tables EXECUTE FUNCTION note()");

    try (Recording recording = new Recording()) {
      recording.enable("jdk.FileForce").withoutThreshold();
      recording.start();
      table.newRowDelta().addRows(data("file:" + rows)).addDeletes(deletes(deletes)).commit();
      recording.dump(elsewhere.resolve("syncs.jfr"));
      List<RecordedEvent> syncs = RecordingFile.readAllEvents(elsewhere.resolve("syncs.jfr"));

      List<Path> needed = new ArrayList<>(List.of(rows, checksums, deletes, home.getParent()));
      Stream.of("", "data", "data/day=1", "data/day=1/hour=2", "data/day=3", "metadata")
          .forEach(directory -> needed.add(home.resolve(directory)));
      needed.add(path(table.currentSnapshot().manifestListLocation()));
      table.currentSnapshot().allManifests(table.io()).stream()
          .filter(manifest -> manifest.sequenceNumber() == 2)
          .forEach(manifest -> needed.add(path(manifest.path())));
      assertThat(syncedBetween(Instant.EPOCH, moment("intent"), syncs))
          .containsAll(needed)
          .doesNotContain(old);
      assertThat(syncedBetween(moment("intent"), moment("pointer"), syncs))
          .contains(
              path(((HasTableOperations) table).operations().current().metadataFileLocation()),
              home.resolve("metadata"));
    } finally {
      sql("DROP FUNCTION note CASCADE", "DROP TABLE moments");
    }
  }

  @Test
  void theyMustBeTheTablesOwn() throws IOException {
    Table table = create("t");
    Path home = path(table.location());
    Path other = path(create("u").location());
    Path theirs = write(other.resolve("data/theirs.parquet"));
    Path own = write(home.resolve("data/own.parquet"));
    Files.createSymbolicLink(home.resolve("data/link"), theirs.getParent());

    for (String foreign :
        List.of(
            "file:" + theirs,
            "file://" + theirs,
            theirs.toString(),
            other + "/data/not-yet-written.parquet",
            home + "/../" + other.getFileName() + "/data/theirs.parquet",
            "/nowhere/.." + theirs,
            home + "/data/link/theirs.parquet",
            home + "-2/data/rows.parquet",
            "../warehouse/theirs.parquet",
            write(elsewhere.resolve("not-adopted.parquet")).toString(),
            "s3://lake/theirs.parquet")) {
      assertThatThrownBy(() -> table.newAppend().appendFile(data(foreign)).commit(), foreign)
          .hasMessageContaining("own location");
    }
    assertThatThrownBy(() -> table.newRowDelta().addDeletes(deletes(theirs)).commit())
        .hasMessageContaining("own location");
    Transaction staged =
        kit.catalog().buildTable(TableIdentifier.of("default", "s"), COLUMNS).createTransaction();
    staged.newAppend().appendFile(data(theirs.toString())).commit();
    assertThatThrownBy(staged::commitTransaction).hasMessageContaining("own location");

    table.newAppend().appendFile(data("file://" + own)).commit();
    assertThat(table.snapshots()).hasSize(1);
  }

  @Test
  void aWorkersFaceExemptsNoPath() {
    Javalin face = kit.startFace();
    try {
      Table table = createThrough(face);
      for (String foreign : List.of("/user/b/rows.parquet", "/path/to/a.parquet", "a.parquet")) {
        assertThatThrownBy(() -> table.newAppend().appendFile(data(foreign)).commit(), foreign)
            .hasMessageContaining("own location");
      }
    } finally {
      face.stop();
    }
  }

  @Test
  void aCommitWhoseFilesTookLongLandsOnlyWhenItIsSentAgain() throws IOException {
    CommitFiles slow =
        new StoredFiles(
            kit.get(Storage.class),
            kit.get(Datasets.class),
            kit.get(CleanedFiles.class),
            file -> false,
            Duration.ZERO);
    Javalin face = kit.startFace(binder -> binder.bind(CommitFiles.class).toInstance(slow));
    try {
      Table table = createThrough(face);
      Path rows = write(path(table.location()).resolve("data/rows.parquet"));
      double before = timesToldToSendAgain();

      table.newAppend().appendFile(data(rows.toString())).commit();

      assertThat(timesToldToSendAgain()).isEqualTo(before + 1);
      assertThat(kit.catalog().loadTable(TableIdentifier.of("default", "t")).snapshots())
          .hasSize(1);
    } finally {
      face.stop();
    }
  }

  private double timesToldToSendAgain() {
    return kit
        .get(MeterRegistry.class)
        .find("junction.http.errors")
        .tag("status", "429")
        .counters()
        .stream()
        .mapToDouble(Counter::count)
        .sum();
  }

  private Table createThrough(Javalin face) {
    return kit.open("other", Map.of("uri", "http://127.0.0.1:" + face.port()))
        .createTable(TableIdentifier.of("default", "t"), COLUMNS);
  }

  private Table create(String name) {
    return kit.catalog().createTable(TableIdentifier.of("default", name), COLUMNS);
  }

  private void sql(String... statements) {
    Stream.of(statements).forEach(sql -> kit.get(Database.class).run(h -> h.execute(sql)));
  }

  private Instant moment(String what) {
    return kit.get(Database.class)
        .query(
            h ->
                h.select("SELECT min(at) FROM moments WHERE what = ?", what)
                    .mapTo(Instant.class)
                    .one());
  }

  private static List<Path> syncedBetween(Instant from, Instant to, List<RecordedEvent> syncs) {
    return syncs.stream()
        .filter(sync -> sync.getEventType().getName().equals("jdk.FileForce"))
        .filter(sync -> sync.getEndTime().isAfter(from) && sync.getEndTime().isBefore(to))
        .map(sync -> Path.of(sync.getString("path")))
        .toList();
  }

  private static DataFile data(String location) {
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(location)
        .withFileSizeInBytes(1)
        .withRecordCount(1)
        .build();
  }

  private static DeleteFile deletes(Path file) {
    return FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
        .ofPositionDeletes()
        .withPath(file.toString())
        .withFileSizeInBytes(1)
        .withRecordCount(1)
        .build();
  }

  private static Path write(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "x");
  }

  private static Path path(String location) {
    return Path.of(location.substring("file:".length()));
  }
}
