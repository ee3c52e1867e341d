package io.junction.simulation;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.commit.Commit;
import io.junction.commit.CommitFiles;
import io.junction.commit.StagedFiles;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.AffectedRows;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Operation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;

/**
 * The storage in memory, and the snapshots that are written to it. A snapshot is one file, and
 * names its data files.
 */
final class MemoryFiles implements CommitFiles, StagedFiles {
  /** The key, in a summary and among a table's properties, for the id of a {@link Write}. */
  static final String WRITE = "write";

  /** The key of the head from which an update made its rows. */
  static final String READ = "read";

  /** The key of the data files that a snapshot adds, between commas. */
  static final String DATA = "data";

  /** A transaction's metadata files. */
  final Map<String, TableMetadata> metadata = new HashMap<>();

  /** Each file, with whether it would outlast a power cut. */
  final NavigableMap<String, Boolean> synced = new TreeMap<>();

  /** The {@link Write} of each data file that a worker has written. */
  private final Map<String, String> writeOf = new HashMap<>();

  private final Nemesis nemesis;
  private final Consumer<String> beforeDelete;
  private int written;

  MemoryFiles(Nemesis nemesis, Consumer<String> beforeDelete) {
    this.nemesis = nemesis;
    this.beforeDelete = beforeDelete;
  }

  /** Writes a snapshot that follows the head. */
  Snapshot write(TableMetadata base, long snapshotId, Map<String, String> summary) {
    String file = base.location() + "/snap-" + written++;
    synced.put(file, false);
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("snapshot-id", snapshotId)
            .put("sequence-number", base.lastSequenceNumber() + 1)
            .put("timestamp-ms", System.currentTimeMillis())
            .put("manifest-list", file);
    if (base.currentSnapshot() != null) {
      json.put("parent-snapshot-id", base.currentSnapshot().snapshotId());
    }
    summary.forEach(json.putObject("summary").put("operation", "append")::put);
    return SnapshotParser.fromJson(json.toString());
  }

  long newSnapshotId() {
    return nemesis.random.nextLong(1, Long.MAX_VALUE);
  }

  static List<String> dataOf(Snapshot snapshot) {
    return Stream.ofNullable(snapshot.summary().get(DATA))
        .flatMap(all -> Stream.of(all.split(",", -1)))
        .toList();
  }

  String writeData(TableMetadata base) {
    String file = base.location() + "/data-" + written++;
    synced.put(file, false);
    return file;
  }

  /** One row, as a worker writes it. */
  DataFile writeRow(TableMetadata base, Write write) {
    String file = writeData(base);
    writeOf.put(file, write.id().toString());
    return DataFiles.builder(base.spec())
        .withPath(file)
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(1)
        .withRecordCount(1)
        .build();
  }

  @Override
  public NewSnapshot append(TableMetadata base, List<DataFile> files, Map<String, String> summary) {
    nemesis.step();
    String file = files.get(0).location();
    Map<String, String> all = new TreeMap<>(summary);
    all.putAll(Map.of("added-records", "1", DATA, file, WRITE, writeOf.get(file)));
    Snapshot snapshot = write(base, newSnapshotId(), all);
    return new NewSnapshot(snapshot, List.of(snapshot.manifestListLocation()));
  }

  @Override
  public void discard(NewSnapshot lost) {
    lost.metadataFiles().forEach(this::delete);
  }

  @Override
  public void syncIfLarge(List<DataFile> files) {}

  @Override
  public void delete(String file) {
    beforeDelete.accept(file);
    synced.remove(file);
    metadata.remove(file);
  }

  @Override
  public void delete(Snapshot snapshot, boolean withRows) {
    nemesis.step();
    deleteAtOnce(snapshot, withRows);
  }

  void deleteAtOnce(Snapshot snapshot, boolean withRows) {
    if (withRows) {
      dataOf(snapshot).forEach(this::delete);
    }
    delete(snapshot.manifestListLocation());
  }

  @Override
  public TableMetadata write(TableMetadata table) {
    nemesis.step();
    String location = table.location() + "/staged-" + written++;
    metadata.put(
        location,
        TableMetadata.buildFrom(table)
            .withMetadataLocation(location)
            .setPreviousFileLocation(null)
            .discardChanges()
            .build());
    return metadata.get(location);
  }

  @Override
  public TableMetadata read(String location) {
    return Optional.ofNullable(metadata.get(location)).orElseThrow(Nemesis::unavailable);
  }

  @Override
  public Snapshot appendAgain(List<Snapshot> appends, TableMetadata table) {
    nemesis.step();
    Map<String, String> summary =
        new TreeMap<>(Map.of("added-records", String.valueOf(appends.size())));
    for (String key : List.of(WRITE, DATA)) {
      summary.put(
          key, appends.stream().map(append -> append.summary().get(key)).collect(joining(",")));
    }
    return write(table, newSnapshotId(), summary);
  }

  @Override
  public Map<UUID, AffectedRows> admit(List<Part> parts) {
    nemesis.step();
    return Map.of();
  }

  @Override
  public Commit besideErasure(Dataset table, Commit commit) {
    return commit;
  }

  @Override
  public void sync(Commit commit) {
    nemesis.step();
    for (Snapshot snapshot : commit.snapshots()) {
      synced.replace(snapshot.manifestListLocation(), true);
      dataOf(snapshot).forEach(file -> synced.replace(file, true));
    }
  }

  @Override
  public Intents.Receipt unlessCleaned(
      Operation op, List<UpstreamCommits.Update> updates, Supplier<Intents.Receipt> store) {
    return store.get();
  }

  @Override
  public Commit withEmptySnapshot(Commit commit, TableMetadata base) {
    return commit.addingToMain(base, write(base, newSnapshotId(), Map.of()));
  }

  @Override
  public Snapshot overwrite(
      Dataset table, Commit replace, TableMetadata base, TableMetadata redefined) {
    Optional<Snapshot> rows = replace.lastSnapshot();
    return write(
        base,
        rows.map(Snapshot::snapshotId).orElseGet(this::newSnapshotId),
        rows.map(Snapshot::summary).orElse(Map.of()));
  }

  @Override
  public void deleteAll(String location) {
    nemesis.step();
    List.copyOf(synced.subMap(location + "/", location + "0").keySet()).forEach(this::delete);
  }
}
