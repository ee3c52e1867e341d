package io.junction.lab;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;

/**
 * Reads a workspace's live tables from the catalog's rows and the disk. It parses only the metadata
 * that has changed, so it can be asked several times a second.
 */
public final class RetainedTables implements Supplier<List<RetainedTable>> {
  private static final String POINTERS =
      """
      SELECT d.id, d.name, t.metadata_location
      FROM junction.datasets d
      JOIN junction.workspaces w ON w.id = d.workspace_id
      JOIN junction.iceberg_tables t
        ON t.table_namespace = array_to_string(d.upstream_namespace, '.') AND t.table_name = d.upstream_name
      WHERE w.name = ? AND d.state = 'live'
      """;

  private static final String RECORDS =
      """
      SELECT s.dataset_id, s.json
      FROM junction.trimmed_snapshots s
      JOIN junction.datasets d ON d.id = s.dataset_id
      JOIN junction.workspaces w ON w.id = d.workspace_id
      WHERE w.name = ?
      """;

  private record Pointer(UUID id, String name, String location) {}

  private final Inspector inspector;
  private final FileIO io = new HadoopFileIO(new Configuration());
  private final Map<String, TableMetadata> byLocation = new HashMap<>();

  public RetainedTables(Inspector inspector) {
    this.inspector = inspector;
  }

  /** A snapshot is recorded before it is trimmed, so reading in this order misses none. */
  @Override
  public synchronized List<RetainedTable> get() {
    List<Pointer> pointers =
        inspector.select(
            POINTERS,
            (row, context) ->
                new Pointer(row.getObject(1, UUID.class), row.getString(2), row.getString(3)));
    byLocation.keySet().retainAll(pointers.stream().map(Pointer::location).collect(toSet()));
    pointers.forEach(this::metadata);
    Map<UUID, List<Snapshot>> trimmed = trimmed(inspector);
    return pointers.stream()
        .map(
            table ->
                new RetainedTable(
                    table.id(),
                    table.name(),
                    metadata(table),
                    trimmed.getOrDefault(table.id(), List.of()),
                    io))
        .toList();
  }

  /** The ledger's records of trimmed snapshots, by dataset. */
  static Map<UUID, List<Snapshot>> trimmed(Inspector inspector) {
    return inspector
        .select(
            RECORDS,
            (row, context) ->
                Map.entry(row.getObject(1, UUID.class), SnapshotParser.fromJson(row.getString(2))))
        .stream()
        .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
  }

  private TableMetadata metadata(Pointer table) {
    return byLocation.computeIfAbsent(table.location(), file -> TableMetadataParser.read(io, file));
  }
}
