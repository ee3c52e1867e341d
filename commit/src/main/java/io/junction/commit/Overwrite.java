package io.junction.commit;

import io.junction.commit.storage.Manifests;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.EnvironmentContext;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;

/** Writes the snapshot of a {@link Replacement}: all old files go, and the engine's come. */
final class Overwrite {
  /** The entries of a summary that Iceberg works out from the files. */
  private static final Pattern COMPUTED =
      Pattern.compile(
          "(added|deleted|removed|total|manifests|entries|changed-partition|partition-summaries)-.*|partitions\\..*");

  private Overwrite() {}

  /**
   * It has the id of the engine's snapshot, by which a resend is known and which the engine looks
   * for after an unknown outcome.
   *
   * @param rows the engine's last snapshot; null to leave the table empty
   */
  static Snapshot of(
      FileIO io, TableMetadata base, TableMetadata redefined, @Nullable Snapshot rows) {
    checkPartitionTypes(io, base, redefined);
    Draft draft = new Draft(redefined, io);
    if (rows != null) {
      draft.useSnapshotId(rows.snapshotId());
    }
    Map<String, DataFile> added = new LinkedHashMap<>();
    if (rows != null) {
      rows.allManifests(io).forEach(manifest -> collect(io, redefined, manifest, added));
    }
    OverwriteFiles overwrite = draft.table().newOverwrite();
    if (hasAny(io, base, added.keySet())) {
      removeOthers(io, base, redefined, added, overwrite);
    } else {
      overwrite.overwriteByRowFilter(Expressions.alwaysTrue());
    }
    added.values().forEach(overwrite::addFile);
    if (rows != null) {
      copySummary(rows, overwrite);
    }
    return overwrite.apply();
  }

  /** Carries over what the engine itself has put into a summary, such as a stream's checkpoint. */
  static void copySummary(Snapshot from, SnapshotUpdate<?> to) {
    Objects.requireNonNullElse(from.summary(), Map.<String, String>of())
        .forEach(
            (key, value) -> {
              if (!COMPUTED.matcher(key).matches() && !EnvironmentContext.get().containsKey(key)) {
                to.set(key, value);
              }
            });
  }

  private static boolean hasAny(FileIO io, TableMetadata table, Set<String> locations) {
    Set<String> absent = new HashSet<>(locations);
    for (ManifestFile manifest : table.currentSnapshot().dataManifests(io)) {
      Manifests.eachFile(manifest, io, file -> absent.remove(file.location()));
    }
    return absent.size() < locations.size();
  }

  /**
   * Leaves in place the files that the replace names again, and takes them out of {@code added}.
   * Iceberg's expiry deletes a file that a snapshot removed, even if that snapshot added it too.
   */
  private static void removeOthers(
      FileIO io,
      TableMetadata base,
      TableMetadata redefined,
      Map<String, DataFile> added,
      OverwriteFiles overwrite) {
    try (CloseableIterable<FileScanTask> tasks =
        new Draft(base, io).table().newScan().planFiles()) {
      for (FileScanTask old : tasks) {
        DataFile again = added.remove(old.file().location());
        if (again == null) {
          overwrite.deleteFile(old.file());
        } else if (!old.deletes().isEmpty()
            || again.specId() != old.file().specId()
            || redefined.currentSchemaId() != base.currentSchemaId()) {
          throw refused(
              "The table has the file %s already. A replace can keep a file only if no deletes apply to it, and the columns and partitioning stay. Add a copy of it."
                  .formatted(again.location()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void collect(
      FileIO io, TableMetadata table, ManifestFile manifest, Map<String, DataFile> added) {
    if (!manifest.hasAddedFiles() && !manifest.hasExistingFiles()) {
      return;
    } else if (manifest.content() != ManifestContent.DATA) {
      throw refused("A replace may add only data files. Delete rows in a commit of their own.");
    } else if (table.spec(manifest.partitionSpecId()) == null) {
      throw Refusals.conflict();
    }
    try (ManifestReader<DataFile> files = ManifestFiles.read(manifest, io, table.specsById())) {
      files.forEach(file -> added.put(file.location(), file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The engine kept the column's id, and readers would decode the old manifests by its new type.
   */
  private static void checkPartitionTypes(FileIO io, TableMetadata base, TableMetadata redefined) {
    for (ManifestFile manifest : base.currentSnapshot().allManifests(io)) {
      for (PartitionField field : base.spec(manifest.partitionSpecId()).fields()) {
        Type was = base.schema().findType(field.sourceId());
        Type is = redefined.schema().findType(field.sourceId());
        if (was != null
            && is != null
            && !(is.isPrimitiveType() && TypeUtil.isPromotionAllowed(was, is.asPrimitiveType()))) {
          throw refused(
              "The table's files are partitioned by `%s`, so this replace cannot change its type. Give the new column another name, or run the replace as Junction's SQL."
                  .formatted(base.schema().findColumnName(field.sourceId())));
        }
      }
    }
  }

  private static JunctionException refused(String why) {
    return new JunctionException(ErrorCode.VERB_NOT_ALLOWED, why);
  }
}
