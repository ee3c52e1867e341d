package io.junction.commit.undo;

import static java.util.stream.Collectors.joining;

import io.junction.commit.Commit;
import io.junction.commit.Draft;
import io.junction.commit.QuickDisk;
import io.junction.commit.RowCounts;
import io.junction.commit.Signature;
import io.junction.commit.changes.DefinitionChange;
import io.junction.commit.changes.FileDiff;
import io.junction.commit.changes.ReadBudget;
import io.junction.commit.changes.RowReader;
import io.junction.commit.past.Past;
import io.junction.contract.AffectedRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.util.ContentFileUtil;

/** A table in a directory, written as Junction's Spark would, and read by Iceberg alone. */
final class LocalTable {
  final Table table;
  private final boolean mergeOnRead;
  private UUID shared;
  private final MemoryArchive archive = new MemoryArchive();
  private final Map<UUID, UUID> undos = new HashMap<>();

  LocalTable(Path directory, Schema schema, PartitionSpec spec, int version, boolean mergeOnRead) {
    this.mergeOnRead = mergeOnRead;
    table =
        QuickDisk.tables()
            .create(schema, spec, Map.of("format-version", "" + version), directory.toString());
  }

  TableMetadata metadata() {
    return ((HasTableOperations) table).operations().refresh();
  }

  Past past() {
    return new Past(metadata(), table.io(), archive);
  }

  Record row(Object... values) {
    Record row = GenericRecord.create(table.schema());
    IntStream.range(0, values.length).forEach(i -> row.set(i, values[i]));
    return row;
  }

  /** Adds one file, in the partition of its first row. */
  long insert(Record... rows) {
    return commit(
        draft().newAppend().appendFile(file(table.schema(), List.of(rows))),
        new AffectedRows(rows.length, 0, 0));
  }

  long delete(Predicate<Record> where) {
    return update(where, row -> null);
  }

  /** Sets a column of the rows that match. */
  long set(String column, Function<Record, Object> value, Predicate<Record> where) {
    return update(where, row -> row.copy(column, value.apply(row)));
  }

  private long update(Predicate<Record> where, UnaryOperator<Record> change) {
    RowReader reader = new RowReader(table, ReadBudget.full());
    Schema columns =
        TableUtil.supportsRowLineage(table)
            ? MetadataColumns.schemaWithRowLineage(table.schema())
            : table.schema();
    RowDelta delta = draft().newRowDelta().validateFromSnapshot(head());
    long matched = 0;
    long updated = 0;
    for (FileScanTask task : FileDiff.files(reader, head(), file -> true).values()) {
      BitSet stays = reader.live(task).positions();
      int before = stays.cardinality();
      List<Record> kept = new ArrayList<>();
      List<Record> written = new ArrayList<>();
      reader.read(
          reader.live(task),
          columns,
          (row, position) -> {
            if (where.test(row)) {
              stays.clear(position);
              Optional.ofNullable(change.apply(row)).ifPresent(written::add);
            } else {
              kept.add(row);
            }
          });
      if (stays.cardinality() == before) {
        continue;
      }
      matched += before - stays.cardinality();
      updated += written.size();
      task.deletes().stream().filter(ContentFileUtil::isFileScoped).forEach(delta::removeDeletes);
      if (mergeOnRead) {
        Uncheck.get(() -> new PositionDeletes(table, path -> {}).allBut(stays, task.file()))
            .forEach(delta::addDeletes);
      } else {
        delta.removeRows(task.file());
        written.addAll(kept);
      }
      if (!written.isEmpty()) {
        delta.addRows(file(columns, written));
      }
    }
    return commit(delta, new AffectedRows(0, updated, matched - updated));
  }

  /** Commits what the change does to the definition, as an ALTER. */
  long alter(Consumer<Transaction> change) {
    Transaction transaction = draft().newTransaction();
    change.accept(transaction);
    List<MetadataUpdate> updates = ((BaseTransaction) transaction).currentMetadata().changes();
    Commit commit = new Commit(List.of(), updates);
    Snapshot empty =
        new Draft(commit.applyTo(metadata()), table.io()).table().newFastAppend().apply();
    return land(commit.addingToMain(metadata(), empty));
  }

  TableUndo undoOf(long snapshotId) {
    return new TableUndo(
        past(), snapshotId, RowCounts.recordedIn(past().find(snapshotId).orElseThrow()), undos);
  }

  long undo(long snapshotId) {
    long undo = land(undoOf(snapshotId).plan(ReadBudget.full()));
    undos.put(operation(undo), operation(snapshotId));
    return undo;
  }

  Reversal restoreOf(long snapshotId) {
    return new TableRestore(past(), snapshotId, undos).plan(ReadBudget.full());
  }

  long land(Reversal reversal) {
    return land(Uncheck.get(() -> new Restoration(table.io()).prepare(reversal)));
  }

  UUID operation(long snapshotId) {
    return UUID.fromString(
        Signature.operationOf(past().find(snapshotId).orElseThrow()).orElseThrow());
  }

  /** Each as in {@code 1|a}. */
  List<String> rows() {
    return rows(table.schema());
  }

  List<String> rows(Schema columns) {
    List<String> rows = new ArrayList<>();
    for (Record row : IcebergGenerics.read(table).project(columns).build()) {
      rows.add(
          IntStream.range(0, columns.columns().size())
              .mapToObj(i -> String.valueOf(row.get(i)))
              .collect(joining("|")));
    }
    return rows;
  }

  /** Merges all files into one, with their deletes folded in. */
  void compact() {
    RowReader reader = new RowReader(table, ReadBudget.full());
    Schema columns =
        TableUtil.supportsRowLineage(table)
            ? MetadataColumns.schemaWithRowLineage(table.schema())
            : table.schema();
    RewriteFiles rewrite = draft().newRewrite().validateFromSnapshot(head());
    List<Record> rows = new ArrayList<>();
    for (FileScanTask task : FileDiff.files(reader, head(), file -> true).values()) {
      reader.read(reader.live(task), columns, (row, position) -> rows.add(row));
      rewrite.deleteFile(task.file());
      task.deletes().forEach(rewrite::deleteFile);
    }
    rewrite.addFile(file(columns, rows));
    land(Commit.to(metadata()).addingToMain(metadata(), rewrite.apply()));
  }

  /** Leaves only the head in the metadata, and keeps the others within reach. */
  void trim() {
    TableMetadata base = metadata();
    List<Snapshot> leaving =
        base.snapshots().stream().filter(s -> s.snapshotId() != head()).toList();
    archive.record(base, leaving);
    ((HasTableOperations) table)
        .operations()
        .commit(base, TableMetadata.buildFrom(base).removeSnapshots(leaving).build());
    table.refresh();
  }

  long head() {
    return table.currentSnapshot().snapshotId();
  }

  /** Signs the next commits as one operation, as a transaction's are. */
  void asOne(Runnable writes) {
    shared = UUID.randomUUID();
    writes.run();
    shared = null;
  }

  private Table draft() {
    return new Draft(metadata(), table.io()).table();
  }

  private long commit(SnapshotUpdate<?> update, AffectedRows rows) {
    RowCounts.summaryOf(rows).forEach(update::set);
    return land(Commit.to(metadata()).addingToMain(metadata(), update.apply()));
  }

  private long land(Commit commit) {
    TableMetadata base = metadata();
    Commit signed =
        new Signature(shared != null ? shared : UUID.randomUUID(), "ana", false)
            .sign(DefinitionChange.recordedIn(commit, base));
    signed.checkAssertions(base);
    ((HasTableOperations) table).operations().commit(base, signed.applyTo(base));
    table.refresh();
    return head();
  }

  DataFile file(Schema columns, List<Record> rows) {
    PartitionKey partition = new PartitionKey(table.spec(), columns);
    partition.partition(new InternalRecordWrapper(columns.asStruct()).wrap(rows.get(0)));
    String path = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .dataSchema(columns)
            .build()
            .newDataWriter(
                EncryptedFiles.plainAsEncryptedOutput(table.io().newOutputFile(path)),
                table.spec(),
                partition);
    writer.write(rows);
    Uncheck.run(writer::close);
    return writer.toDataFile();
  }
}
