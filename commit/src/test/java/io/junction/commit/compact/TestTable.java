package io.junction.commit.compact;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.commit.Commit;
import io.junction.commit.QuickDisk;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;

/** A table in a directory, written and read by Iceberg alone. */
public final class TestTable {
  public static final Schema ID_AND_TEXT =
      new Schema(
          NestedField.optional(1, "id", Types.IntegerType.get()),
          NestedField.optional(2, "text", Types.StringType.get()));

  public final Table table;
  private final Path directory;

  public TestTable(Path directory, String... properties) {
    this(directory, ID_AND_TEXT, PartitionSpec.unpartitioned(), properties);
  }

  /** Each property as {@code key=value}. */
  public TestTable(Path directory, Schema schema, PartitionSpec spec, String... properties) {
    this.directory = directory;
    Map<String, String> all = new HashMap<>();
    Stream.of(properties).map(p -> p.split("=", 2)).forEach(p -> all.put(p[0], p[1]));
    table = QuickDisk.tables().create(schema, spec, all, directory.toString());
  }

  public TableMetadata metadata() {
    return ((HasTableOperations) table).operations().refresh();
  }

  public Record row(Object... values) {
    Record row = GenericRecord.create(table.schema());
    IntStream.range(0, values.length).forEach(i -> row.set(i, values[i]));
    return row;
  }

  /** One file with the ids from the first up to the second. */
  public DataFile ids(int from, int to) {
    return file(IntStream.range(from, to).mapToObj(id -> row(id, "v" + id)).toArray(Record[]::new));
  }

  /** In the partition of its first row. */
  public DataFile file(Record... rows) {
    PartitionKey partition = new PartitionKey(table.spec(), table.schema());
    partition.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(rows[0]));
    FileFormat format =
        FileFormat.fromString(table.properties().getOrDefault("write.format.default", "parquet"));
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newDataWriter(newFile(format), table.spec(), partition);
    writer.write(List.of(rows));
    Uncheck.run(writer::close);
    return writer.toDataFile();
  }

  public void append(DataFile... files) {
    AppendFiles append = table.newFastAppend();
    Stream.of(files).forEach(append::appendFile);
    append.commit();
  }

  /** Deletes by position, in the form that the table's version takes. */
  public void deleteAt(DataFile file, long position) {
    PartitionSpec spec = table.specs().get(file.specId());
    List<DeleteFile> deletes;
    if (TableUtil.formatVersion(table) >= 3) {
      BaseDVFileWriter writer =
          new BaseDVFileWriter(
              () -> newFile(FileFormat.PUFFIN).encryptingOutputFile(), path -> null);
      writer.delete(file.location(), position, spec, file.partition());
      Uncheck.run(writer::close);
      deletes = writer.result().deleteFiles();
    } else {
      PositionDeleteWriter<Record> writer =
          new GenericFileWriterFactory.Builder(table)
              .deleteFileFormat(FileFormat.PARQUET)
              .build()
              .newPositionDeleteWriter(newFile(FileFormat.PARQUET), spec, file.partition());
      writer.write(PositionDelete.<Record>create().set(file.location(), position));
      Uncheck.run(writer::close);
      deletes = writer.result().deleteFiles();
    }
    table.newRowDelta().addDeletes(deletes.get(0)).validateFromSnapshot(head()).commit();
  }

  public void deleteId(int id) {
    Schema key = table.schema().select("id");
    EqualityDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .equalityFieldIds(new int[] {1})
            .equalityDeleteRowSchema(key)
            .build()
            .newEqualityDeleteWriter(newFile(FileFormat.PARQUET), table.spec(), null);
    writer.write(GenericRecord.create(key).copy("id", id));
    Uncheck.run(writer::close);
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
  }

  private EncryptedOutputFile newFile(FileFormat format) {
    String name = format.addExtension(UUID.randomUUID().toString());
    return EncryptedFiles.plainAsEncryptedOutput(
        table.io().newOutputFile(table.locationProvider().newDataLocation(name)));
  }

  long head() {
    return table.currentSnapshot().snapshotId();
  }

  Plan plan(Function<Planner, Plan> kind) {
    TableMetadata now = metadata();
    return kind.apply(new Planner(HeadFiles.of(now, table.io(), Planner.candidates(now))));
  }

  /** A rewrite whose files are written. */
  Rewrite written(Plan plan, long memoryBytes) throws InterruptedException {
    Rewrite rewrite = new Rewrite(plan, table.io(), memoryBytes);
    List<Failure> failures = new ArrayList<>();
    rewrite.write(true, failures::add);
    assertThat(failures).isEmpty();
    return rewrite;
  }

  /** Lands it, and holds it to leaving the rows as they are and no file of its own unused. */
  Figures land(Rewrite rewrite) {
    List<String> before = rows();
    commit(rewrite);
    assertThat(rows().stream().sorted().toList()).isEqualTo(before.stream().sorted().toList());
    assertThat(stored("sorting-")).isEmpty();
    assertThat(stored("compacted-")).isSubsetOf(everAdded());
    return rewrite.figures();
  }

  void commit(Rewrite rewrite) {
    TableMetadata base = metadata();
    Optional<Commit> commit = rewrite.commitOn(base);
    if (commit.isPresent()) {
      commit.get().checkAssertions(base);
      ((HasTableOperations) table).operations().commit(base, commit.get().applyTo(base));
      table.refresh();
      rewrite.landed();
      assertThat(table.currentSnapshot().operation()).isEqualTo("replace");
    } else {
      rewrite.discard();
    }
  }

  Figures compact(Function<Planner, Plan> kind) throws InterruptedException {
    return land(written(plan(kind), 1 << 20));
  }

  List<String> stored(String prefix) {
    return Stream.of(directory.resolve("data").toFile().list())
        .filter(name -> name.startsWith(prefix))
        .toList();
  }

  private Set<String> everAdded() {
    List<DataFile> added = new ArrayList<>();
    for (var snapshot : table.snapshots()) {
      if (snapshot.operation().equals("replace")) {
        table
            .newScan()
            .useSnapshot(snapshot.snapshotId())
            .planFiles()
            .forEach(t -> added.add(t.file()));
      }
    }
    return added.stream().map(file -> file.location().replaceAll(".*/", "")).collect(toSet());
  }

  public List<FileScanTask> files() {
    List<FileScanTask> files = new ArrayList<>();
    table.newScan().planFiles().forEach(files::add);
    return files;
  }

  public String total(String what) {
    return table.currentSnapshot().summary().get("total-" + what);
  }

  /** Each as in {@code 1|a}, with its lineage in format version 3. */
  public List<String> rows() {
    Schema columns =
        TableUtil.supportsRowLineage(table)
            ? MetadataColumns.schemaWithRowLineage(table.schema())
            : table.schema();
    List<String> rows = new ArrayList<>();
    for (Record row : IcebergGenerics.read(table).project(columns).build()) {
      rows.add(
          IntStream.range(0, columns.columns().size())
              .mapToObj(i -> text(row.get(i)))
              .collect(joining("|")));
    }
    return rows;
  }

  private static String text(Object value) {
    if (value instanceof ByteBuffer binary) {
      return Arrays.toString(ByteBuffers.toByteArray(binary));
    }
    return value instanceof byte[] fixed ? Arrays.toString(fixed) : String.valueOf(value);
  }
}
