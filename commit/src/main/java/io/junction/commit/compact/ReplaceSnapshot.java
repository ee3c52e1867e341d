package io.junction.commit.compact;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.junction.commit.Draft;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.Validate;
import org.apache.iceberg.BaseOverwriteFiles;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RollingManifestWriter;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.PlannedDataReader;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Writes a {@code replace} snapshot, and merges manifests in the same pass. Iceberg's own rewrite
 * drops the delete files that are older than every data file that it keeps, even if they apply to
 * one that it adds. Its overwrite is the only public class through which a snapshot can be written.
 */
final class ReplaceSnapshot extends BaseOverwriteFiles {
  private static final Schema ADDED_BY =
      new Schema(Types.NestedField.optional(1, "snapshot_id", Types.LongType.get()));

  /** A new file. Without a sequence number of its own, no delete that exists applies to it. */
  record Added(DataFile file, @Nullable Long sequenceNumber) {}

  /** The removed files are as the head lists them. */
  record Changes(List<DataFile> removed, List<Added> added, Predicate<DeleteFile> keepsDelete) {
    static final Changes NONE = new Changes(List.of(), List.of(), any -> true);
  }

  private final Changes changes;
  private final boolean allManifests;
  private final Map<Integer, PartitionSpec> specs;
  private final SnapshotSummary.Builder counts = SnapshotSummary.builder();
  private int filesRemoved;

  ReplaceSnapshot(Draft draft, Changes changes, boolean allManifests) {
    super("table", draft);
    this.changes = changes;
    this.allManifests = allManifests;
    this.specs = new HashMap<>(draft.current().specsById());
    specs.replaceAll((id, spec) -> withItsColumns(spec, draft.current()));
  }

  /**
   * Under the present schema, the partition values of a dropped column are read and written as
   * NULL. An undo of the drop would then bring the column back empty.
   */
  private static PartitionSpec withItsColumns(PartitionSpec spec, TableMetadata table) {
    Predicate<Schema> hasThem =
        schema -> spec.fields().stream().allMatch(f -> schema.findField(f.sourceId()) != null);
    if (hasThem.test(table.schema())) {
      return spec;
    }
    return table.schemas().stream()
        .filter(hasThem)
        .max(Comparator.comparingInt(Schema::schemaId))
        .map(schema -> spec.toUnbound().bind(schema))
        .orElse(spec);
  }

  /** Users' writes wait while manifests are merged, so large ones are left to Iceberg. */
  static boolean isSmall(ManifestFile manifest, TableMetadata table) {
    return manifest.length()
        < table.propertyAsLong(
                TableProperties.MANIFEST_TARGET_SIZE_BYTES,
                TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT)
            / 16;
  }

  @Override
  protected String operation() {
    return DataOperations.REPLACE;
  }

  @Override
  protected Map<String, String> summary() {
    return counts.build();
  }

  @Override
  public List<ManifestFile> apply(TableMetadata base, Snapshot head) {
    return Uncheck.get(() -> manifests(base, head));
  }

  private List<ManifestFile> manifests(TableMetadata base, Snapshot head) throws IOException {
    Set<String> removed = ofRemoved(DataFile::location);
    Set<String> changed = ofRemoved(DataFile::manifestLocation);
    List<ManifestFile> before = head.allManifests(ops().io());
    List<ManifestFile> kept = new ArrayList<>();
    Writers<DataFile> data = new Writers<>(spec -> newRollingManifestWriter(spec));
    Writers<DeleteFile> deletes = new Writers<>(spec -> newRollingDeleteManifestWriter(spec));
    try (data;
        deletes) {
      changes.added().forEach(added -> add(added, data));
      for (ManifestFile manifest : before) {
        boolean merges = allManifests || isSmall(manifest, base);
        if (!manifest.hasAddedFiles() && !manifest.hasExistingFiles()) {
          continue;
        }
        if (manifest.content() == ManifestContent.DELETES && (merges || dangles(manifest))) {
          copy(manifest, readDeletes(manifest), changes.keepsDelete(), deletes);
        } else if (merges || changed.contains(manifest.path())) {
          copy(
              manifest,
              ManifestFiles.read(manifest, ops().io(), specs),
              f -> !removed.contains(f.location()),
              data);
        } else {
          kept.add(manifest);
        }
      }
    }
    Validate.validState(
        filesRemoved == removed.size(),
        "%s files to remove, %s found",
        removed.size(),
        filesRemoved);
    List<ManifestFile> after = new ArrayList<>(data.manifests());
    after.addAll(deletes.manifests());
    after.addAll(kept);
    counts.merge(buildManifestCountSummary(after, before.size() - kept.size()));
    return after;
  }

  private Set<String> ofRemoved(Function<DataFile, String> location) {
    return changes.removed().stream().map(location).collect(Collectors.toSet());
  }

  private void add(Added added, Writers<DataFile> data) {
    PartitionSpec spec = requireNonNull(specs.get(added.file().specId()));
    counts.addedFile(spec, added.file());
    if (added.sequenceNumber() == null) {
      data.live(spec).add(added.file());
    } else {
      data.live(spec).add(added.file(), added.sequenceNumber());
    }
  }

  private ManifestReader<DeleteFile> readDeletes(ManifestFile manifest) {
    return ManifestFiles.readDeleteManifest(manifest, ops().io(), specs);
  }

  private boolean dangles(ManifestFile manifest) throws IOException {
    try (ManifestReader<DeleteFile> files = readDeletes(manifest)) {
      for (DeleteFile file : files) {
        if (!changes.keepsDelete().test(file)) {
          return true;
        }
      }
      return false;
    }
  }

  private <F extends ContentFile<F>> void copy(
      ManifestFile manifest, ManifestReader<F> files, Predicate<F> stays, Writers<F> to)
      throws IOException {
    try (files) {
      PartitionSpec spec = requireNonNull(specs.get(manifest.partitionSpecId()));
      List<Long> addedBy = manifest.hasExistingFiles() ? addedBy(manifest) : null;
      for (F file : files) {
        if (stays.test(file)) {
          long snapshotId =
              addedBy == null ? manifest.snapshotId() : addedBy.get(Math.toIntExact(file.pos()));
          to.live(spec)
              .existing(file, snapshotId, file.dataSequenceNumber(), file.fileSequenceNumber());
        } else {
          to.dead(spec).delete(file, file.dataSequenceNumber(), file.fileSequenceNumber());
          counts.deletedFile(spec, file);
          filesRemoved += manifest.content() == ManifestContent.DATA ? 1 : 0;
        }
      }
    }
  }

  /** The snapshot that added each entry's file, which Iceberg's reader does not give out. */
  private List<Long> addedBy(ManifestFile manifest) throws IOException {
    List<Long> ids = new ArrayList<>();
    try (CloseableIterable<Record> entries =
        Avro.read(ops().io().newInputFile(manifest))
            .project(ADDED_BY)
            .createResolvingReader(PlannedDataReader::create)
            .build()) {
      for (Record entry : entries) {
        ids.add(requireNonNullElse((Long) entry.get(0), requireNonNull(manifest.snapshotId())));
      }
    }
    return ids;
  }

  /** Removed files get manifests of their own, which no scan opens. */
  private static final class Writers<F extends ContentFile<F>> extends CloseableGroup {
    private final Function<PartitionSpec, RollingManifestWriter<F>> open;
    private final Map<Integer, RollingManifestWriter<F>> live = new HashMap<>();
    private final Map<Integer, RollingManifestWriter<F>> dead = new HashMap<>();
    private final List<RollingManifestWriter<F>> all = new ArrayList<>();

    Writers(Function<PartitionSpec, RollingManifestWriter<F>> open) {
      this.open = open;
    }

    RollingManifestWriter<F> live(PartitionSpec spec) {
      return live.computeIfAbsent(spec.specId(), id -> opened(spec));
    }

    RollingManifestWriter<F> dead(PartitionSpec spec) {
      return dead.computeIfAbsent(spec.specId(), id -> opened(spec));
    }

    private RollingManifestWriter<F> opened(PartitionSpec spec) {
      RollingManifestWriter<F> writer = open.apply(spec);
      addCloseable(writer);
      all.add(writer);
      return writer;
    }

    List<ManifestFile> manifests() {
      return all.stream().flatMap(writer -> writer.toManifestFiles().stream()).toList();
    }
  }
}
