package io.junction.lab;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/**
 * A table with its whole past, read by Iceberg's library alone.
 *
 * @param trimmed the ledger's records of trimmed snapshots, read after the metadata
 */
public record RetainedTable(
    UUID id, String name, TableMetadata metadata, List<Snapshot> trimmed, FileIO io) {

  /** Oldest first. A record that is newer than the metadata is left to the next look. */
  public List<Snapshot> snapshots() {
    return Stream.concat(
            metadata.snapshots().stream(),
            trimmed.stream()
                .filter(snapshot -> metadata.snapshot(snapshot.snapshotId()) == null)
                .filter(snapshot -> snapshot.sequenceNumber() <= metadata.lastSequenceNumber()))
        .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
        .toList();
  }

  /** The manifest list, manifests, data files and delete files that the snapshot needs. */
  public Set<String> files(Snapshot snapshot) {
    return TableFiles.reachedBy(tableOf(metadata), List.of(snapshot));
  }

  /** The snapshot's rows with its deletes applied, sorted as text. */
  public List<String> rows(Snapshot snapshot) {
    CloseableIterable<Record> records =
        IcebergGenerics.read(tableOf(including(snapshot)))
            .useSnapshot(snapshot.snapshotId())
            .build();
    List<String> rows = new ArrayList<>();
    Uncheck.run(
        () -> {
          try (records) {
            records.forEach(row -> rows.add(text(row, snapshot)));
          }
        });
    return rows.stream().sorted().toList();
  }

  /** A reader of deletes adds columns of its own at the end. */
  private String text(Record row, Snapshot snapshot) {
    Integer schemaId = snapshot.schemaId();
    int columns = metadata.schemasById().getOrDefault(schemaId, metadata.schema()).columns().size();
    List<String> values = new ArrayList<>();
    for (int i = 0; i < columns; i++) {
      values.add(String.valueOf(row.get(i)));
    }
    return String.join("|", values);
  }

  /** Iceberg's builder takes no snapshot that is older than the newest, and its JSON form does. */
  private TableMetadata including(Snapshot snapshot) {
    if (metadata.snapshot(snapshot.snapshotId()) != null) {
      return metadata;
    }
    ObjectNode json = Json.read(TableMetadataParser.toJson(metadata), ObjectNode.class);
    json.withArrayProperty("snapshots")
        .add(Json.read(SnapshotParser.toJson(snapshot), JsonNode.class));
    return TableMetadataParser.fromJson(metadata.metadataFileLocation(), json.toString());
  }

  private Table tableOf(TableMetadata version) {
    return new BaseTable(new StaticTableOperations(version, io), name);
  }
}
