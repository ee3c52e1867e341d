package io.junction.commit.relocate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarehouseCopyTest {
  private static final Schema COLUMNS =
      new Schema(Types.NestedField.optional(1, "text", Types.StringType.get()));
  private static final HadoopTables TABLES = new HadoopTables(new Configuration());

  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({"2, parquet, none", "2, avro, gzip", "2, orc, none", "3, parquet, none"})
  void everySnapshotReadsTheSameWithoutTheOriginal(String version, String format, String codec)
      throws IOException {
    Path old = root.resolve("old");
    Path moved = root.resolve("old and a much longer name $1 é");
    Table table =
        TABLES.create(
            COLUMNS,
            PartitionSpec.unpartitioned(),
            Map.of(
                "format-version", version,
                "write.format.default", format,
                "write.metadata.compression-codec", codec),
            "file:" + old + "/t");
    // A row's value is no path, whatever it looks like.
    String likeAPath = "file:" + old + "/t/data";
    DataFile data = write(table, format, "a", "b", likeAPath);
    table.newAppend().appendFile(data).commit();
    long before = table.currentSnapshot().snapshotId();
    table.newRowDelta().addDeletes(deleteSecondRow(table, format, data)).commit();
    FileUtils.copyDirectory(old.toFile(), moved.toFile(), f -> !f.getName().endsWith(".crc"));
    FileUtils.deleteDirectory(old.toFile());
    Files.writeString(moved.resolve("t/metadata/unfinished.avro"), "Obj");

    WarehouseCopy.relocate(moved, new Relocation(List.of(old.toString()), moved.toString()));

    Table copy = TABLES.load("file:" + moved + "/t");
    assertThat(read(copy, copy.currentSnapshot().snapshotId())).containsExactly("a", likeAPath);
    assertThat(read(copy, before)).containsExactly("a", "b", likeAPath);
    try (Stream<Path> files = Files.walk(moved)) {
      for (Path file : files.filter(f -> f.toString().matches(".*(json|puffin)")).toList()) {
        assertThat(Files.readString(file, ISO_8859_1)).doesNotContain(old + "/");
      }
    }
  }

  @Test
  void onlyWholePathsMove() {
    Relocation relocation = new Relocation(List.of("/a/w"), "/a/w/b");

    assertThat(Stream.of("/a/w/t", "file:///a/w/t", "[\"/a/w/t\"]").map(relocation::apply))
        .containsExactly("/a/w/b/t", "file:///a/w/b/t", "[\"/a/w/b/t\"]");
    assertThat(List.of("/a/w2/t", "file:/x/a/w/t", "s3://b/a/w/t"))
        .allMatch(other -> relocation.apply(other).equals(other));
    assertThat(relocation.inCopy(root, "/a/w/../../outside")).isEmpty();
  }

  private static DataFile write(Table table, String format, String... rows) throws IOException {
    var writer = writers(table).newDataWriter(newFile(table, format), table.spec(), null);
    try (writer) {
      Stream.of(rows).forEach(row -> writer.write(GenericRecord.create(COLUMNS).copy("text", row)));
    }
    return writer.toDataFile();
  }

  private static DeleteFile deleteSecondRow(Table table, String format, DataFile data)
      throws IOException {
    if (TableUtil.formatVersion(table) >= 3) {
      var vectors =
          new BaseDVFileWriter(() -> newFile(table, "puffin").encryptingOutputFile(), path -> null);
      try (vectors) {
        vectors.delete(data.location(), 1, table.spec(), null);
      }
      return vectors.result().deleteFiles().get(0);
    }
    var writer = writers(table).newPositionDeleteWriter(newFile(table, format), table.spec(), null);
    try (writer) {
      writer.write(PositionDelete.<Record>create().set(data.location(), 1));
    }
    return writer.toDeleteFile();
  }

  private static GenericFileWriterFactory writers(Table table) {
    return new GenericFileWriterFactory.Builder(table).build();
  }

  private static EncryptedOutputFile newFile(Table table, String format) {
    String name = FileFormat.fromString(format).addExtension(UUID.randomUUID().toString());
    return EncryptedFiles.plainAsEncryptedOutput(
        table.io().newOutputFile(table.locationProvider().newDataLocation(name)));
  }

  private static List<Object> read(Table table, long snapshotId) throws IOException {
    List<Object> values = new ArrayList<>();
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table).useSnapshot(snapshotId).build()) {
      rows.forEach(row -> values.add(row.get(0)));
    }
    return values;
  }
}
