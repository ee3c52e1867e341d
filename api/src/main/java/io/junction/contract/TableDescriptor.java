package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The answer of {@code GET /v1/tables/{name}}.
 *
 * @param key Iceberg's identifier fields
 * @param snapshotId null until the table has a snapshot
 * @param changedAt when its rows or definition last changed, by any engine
 * @param retentionSeconds the one in force; null keeps everything
 * @param maintenance whether the schedule compacts it
 * @param health null if its files cannot be read
 */
public record TableDescriptor(
    String name,
    List<Column> schema,
    List<String> key,
    @JsonFormat(shape = JsonFormat.Shape.STRING) @Nullable Long snapshotId,
    Instant changedAt,
    boolean readOnly,
    List<String> tags,
    @Nullable String classification,
    Provenance provenance,
    @Nullable Long retentionSeconds,
    boolean maintenance,
    @Nullable Health health) {

  /** The descriptor with these in place of a page of writes. */
  public TableDescriptor withAllWrites(List<Write> writes) {
    Provenance all = new Provenance(provenance.origin(), writes, null);
    return new TableDescriptor(
        name,
        schema,
        key,
        snapshotId,
        changedAt,
        readOnly,
        tags,
        classification,
        all,
        retentionSeconds,
        maintenance,
        health);
  }

  /**
   * The state of a table's files. All but {@code snapshots} and {@code metadataBytes} are of its
   * current snapshot.
   *
   * @param smallFiles the data files that compaction takes for small
   * @param metadataBytes what its metadata directory holds
   * @param maintainedAt when tasks of upkeep last ran to their end
   * @param advice what an owner should do; empty if nothing
   */
  public record Health(
      long dataFiles,
      long smallFiles,
      long deleteFiles,
      long snapshots,
      long dataBytes,
      long metadataBytes,
      @Nullable Instant maintainedAt,
      List<String> advice) {}

  /** A column, with its type in Spark's DDL spelling. */
  public record Column(String name, String type, boolean nullable, @Nullable String comment) {}

  /**
   * Where the table's data came from.
   *
   * @param writes its committed writes, newest first
   * @param next the path of the descriptor with the writes before these, or null
   */
  public record Provenance(Origin origin, List<Write> writes, @Nullable String next) {}

  /**
   * One committed write.
   *
   * @param principal null for a viewer who may not read the table
   * @param sources the tables and views that it read and the viewer may see; null for a write of
   *     another engine, whose reads are not known
   * @param hiddenSources how many more it read
   * @param fileSha256 the digest of a load's file; null for a viewer who may not read the table
   * @param transaction the one that it is a statement of
   */
  public record Write(
      UUID id,
      String verb,
      @Nullable String principal,
      Instant at,
      @JsonFormat(shape = JsonFormat.Shape.STRING) @Nullable Long snapshotId,
      @Nullable List<String> sources,
      int hiddenSources,
      @Nullable String fileSha256,
      Origin origin,
      @Nullable UUID transaction) {}
}
