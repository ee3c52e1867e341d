package io.junction.service.maintenance;

import static io.junction.service.maintenance.CleanedTable.NO_WAITS;
import static io.junction.service.maintenance.CleanedTable.data;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.commit.storage.Location;
import io.junction.commit.storage.Storage;
import io.junction.spark.DiskFileSystem;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clean on a file system. */
class CleanOnDiskTest extends CleanContract {
  @TempDir static Path directory;
  private static CleanLake lake;

  @BeforeAll
  static void start() throws IOException {
    lake =
        new CleanLake(
            new Storage(
                directory.resolve("warehouse").toString(), null, DiskFileSystem.HADOOP_SETTINGS));
  }

  @AfterAll
  static void stop() throws IOException {
    lake.close();
  }

  @Override
  CleanLake lake() {
    return lake;
  }

  @Override
  List<String> spellingsOf(String location) {
    Path home = path(location);
    Path link = Uncheck.get(() -> Files.createSymbolicLink(elsewhere(), home));
    return List.of(
        "" + home, "file:" + home, "file://" + home, "file://localhost" + home, "file:" + link);
  }

  @Test
  void linksAreNeitherFollowedNorDeleted() throws IOException {
    Path home = path(table.face().location());
    Path outside = Files.writeString(Files.createDirectory(elsewhere()).resolve("a.parquet"), "a");
    String target = table.write("data/target.parquet");
    Path out = Files.createSymbolicLink(home.resolve("data/out"), outside.getParent());
    Path alias = Files.createSymbolicLink(home.resolve("data/alias.parquet"), path(target));
    table.upstream().newFastAppend().appendFile(data(alias.toString())).commit();

    assertThat(table.clean().filesRemoved()).isZero();
    assertThat(List.of(outside, out, alias, path(target))).allMatch(Files::exists);
  }

  @Test
  void checksumsGoWithTheirFileAndMarkersStay() throws IOException {
    Path data = path(table.face().location()).resolve("data");
    table.append(table.write("data/live.parquet"));
    table.write("data/orphan.parquet");
    Files.delete(path(table.write("data/half.parquet")));
    Files.createFile(data.resolve("_SUCCESS"));

    table.clean();

    assertThat(data.toFile().list())
        .containsExactlyInAnyOrder("live.parquet", ".live.parquet.crc", "_SUCCESS");
  }

  @Test
  void aManifestOrListThatIsCutShortStopsEverything() throws IOException {
    Snapshot first = table.append(table.write("data/a.parquet"));
    cutShort(path(first.allManifests(table.face().io()).get(0).path()));
    assertNothingGoes();
    cutShort(path(first.manifestListLocation()));
    assertNothingGoes();
  }

  @Test
  void aFailedListingStopsEverything() throws IOException {
    String orphan = table.write("data/orphan.parquet");
    // Nobody may open a path that is longer than the system's limit, not even root.
    String deep = ("d".repeat(200) + "/").repeat(12);
    Path upper = Files.createDirectories(path(table.face().location()).resolve(deep));
    Path lower = elsewhere();
    Files.createDirectories(lower.resolve(deep));
    Files.move(lower, upper.resolve("lower"));
    try {
      assertThatThrownBy(() -> table.clean(NO_WAITS, () -> true))
          .hasMessageContaining("cannot list");
    } finally {
      Files.move(upper.resolve("lower"), lower);
    }
    assertThat(table.has(orphan)).isTrue();
  }

  private static void cutShort(Path file) throws IOException {
    Files.delete(file.resolveSibling("." + file.getFileName() + ".crc"));
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.truncate(channel.size() - 10);
    }
  }

  private static Path elsewhere() {
    return directory.resolve(UUID.randomUUID().toString());
  }

  private static Path path(String location) {
    return Location.of(location).flatMap(Location::onDisk).orElseThrow();
  }
}
