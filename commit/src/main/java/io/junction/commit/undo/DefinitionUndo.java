package io.junction.commit.undo;

import static java.util.Objects.requireNonNullElse;

import io.junction.commit.Commit;
import io.junction.commit.changes.DefinitionChange;
import io.junction.commit.changes.FileDiff;
import io.junction.commit.changes.FileIdentity;
import io.junction.commit.changes.RowReader;
import io.junction.commit.changes.Span;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types.NestedField;

/** Takes back what a write did to its table's columns, partitioning, sort order and properties. */
final class DefinitionUndo {
  private final TableMetadata base;
  private final Span write;
  private final LaterWrites later;
  private final List<String> warnings = new ArrayList<>();
  private final Commit commit;
  private final Schema schema;

  /** Refuses if a later change of the definition is in the way. */
  DefinitionUndo(TableMetadata base, Span write, LaterWrites later) {
    this.base = base;
    this.write = write;
    this.later = later;
    try {
      commit =
          DefinitionChange.of(write).map(this::reversing).orElse(Reversal.underColumnsOf(base));
      schema = commit.applyTo(base).schema();
    } catch (ValidationException e) {
      throw LaterWrites.conflict(
          laterChanges(), "The table's definition cannot go back: " + e.getMessage());
    }
  }

  /** It has no updates if the definition stays. */
  Commit commit() {
    return commit;
  }

  /** The columns after the undo. */
  Schema schema() {
    return schema;
  }

  List<String> warnings() {
    return warnings;
  }

  List<Snapshot> laterChanges() {
    return later.where(snapshot -> DefinitionChange.of(snapshot).isPresent());
  }

  /** Refuses if rows that were written since would be lost or unreadable under the old columns. */
  void checkFiles(RowReader reader) {
    boolean limitsLength =
        commit.updatesOf(MetadataUpdate.SetProperties.class).stream()
            .flatMap(set -> set.updated().keySet().stream())
            .anyMatch(key -> key.startsWith(LengthLimits.PREFIX));
    if (schema.sameSchema(base.schema()) && !limitsLength) {
      return;
    }
    checkPartitionTypes(reader);
    checkPartitionValues(reader.table());
    checkOtherBranches(reader, limitsLength);
    FileDiff since = FileDiff.of(reader, Commit.headOf(base), write.lastId()).reversed();
    List<DataFile> files = since.newFiles();
    if (files.isEmpty()) {
      return;
    }
    Optional<String> misfit = misfit(files, limitsLength);
    if (misfit.isPresent()) {
      throw LaterWrites.conflict(
          writersOf(files, reader), "Later rows do not fit the old columns: " + misfit.get());
    }
    for (NestedField added : ColumnFit.missing(base.schema(), schema)) {
      List<DataFile> using = files.stream().filter(f -> ColumnFit.mayHoldValues(f, added)).toList();
      if (!using.isEmpty()) {
        throw LaterWrites.conflict(
            writersOf(using, reader),
            "Later writes may have put values into " + ColumnFit.name(base.schema(), added));
      }
    }
    List<NestedField> dropped = ColumnFit.missing(schema, base.schema());
    if (!dropped.isEmpty()) {
      boolean rowsLeft = !since.before().isEmpty();
      LaterWrites.refuse(
          writersOf(files, reader).stream()
              .filter(s -> rowsLeft ? !Reversal.isPlainAppend(s) : Reversal.made(s))
              .toList(),
          "Later writes rewrote rows without their values of "
              + ColumnFit.name(schema, dropped.get(0)));
    }
  }

  private Optional<String> misfit(List<DataFile> files, boolean limitsLength) {
    return ColumnFit.misfit(base.schema(), schema, files)
        .or(() -> Optional.of("their strings may be too long").filter(why -> limitsLength));
  }

  /** Every branch is read under the table's columns, and the undo leaves the others' rows. */
  private void checkOtherBranches(RowReader reader, boolean limitsLength) {
    long first = write.snapshots().get(0).sequenceNumber();
    base.refs()
        .forEach(
            (name, ref) -> {
              if (ref.isBranch()
                  && !name.equals(SnapshotRef.MAIN_BRANCH)
                  && base.snapshot(ref.snapshotId()).sequenceNumber() >= first) {
                List<DataFile> files =
                    FileDiff.of(reader, ref.snapshotId(), write.parentId())
                        .reversed()
                        .newFiles()
                        .stream()
                        .filter(f -> requireNonNullElse(f.fileSequenceNumber(), first) >= first)
                        .toList();
                checkBranch(name, files, limitsLength);
              }
            });
  }

  private void checkBranch(String name, List<DataFile> files, boolean limitsLength) {
    Optional<String> lost =
        ColumnFit.missing(base.schema(), schema).stream()
            .filter(added -> files.stream().anyMatch(f -> ColumnFit.mayHoldValues(f, added)))
            .findFirst()
            .map(added -> "they may have values in " + ColumnFit.name(base.schema(), added));
    Optional<String> misfit = misfit(files, limitsLength).or(() -> lost);
    if (!files.isEmpty() && misfit.isPresent()) {
      throw new JunctionException(
          ErrorCode.UNDO_CONFLICT,
          "Rows on the branch '%s' do not fit the old columns: %s. Remove the branch first."
              .formatted(Text.shorten(name, 100), misfit.get()));
    }
  }

  /** Manifests hold partition values in the type of their time, also for files that are older. */
  private void checkPartitionTypes(RowReader reader) {
    for (PartitionField field : base.specs().stream().flatMap(s -> s.fields().stream()).toList()) {
      NestedField is = base.schema().findField(field.sourceId());
      NestedField was = schema.findField(field.sourceId());
      if (is != null
          && was != null
          && !ColumnFit.readsAs(is.type(), was.type())
          && Stream.concat(write.snapshots().stream(), later.all().stream())
              .anyMatch(snapshot -> !FileChanges.of(reader, snapshot).isEmpty())) {
        throw TableUndo.impossible(
            "the table is partitioned by %s, and has been written to under its new type. Copy it with CREATE TABLE AS SELECT."
                .formatted(ColumnFit.name(base.schema(), is)));
      }
    }
  }

  /**
   * Iceberg writes NULL for the partition values of a dropped column when it rewrites a manifest,
   * and readers prefer those to what the files hold.
   */
  private void checkPartitionValues(Table table) {
    long dropped = write.snapshots().get(0).sequenceNumber();
    for (ManifestFile manifest : base.currentSnapshot().allManifests(table.io())) {
      List<PartitionField> fields = base.spec(manifest.partitionSpecId()).fields();
      for (int i = 0; i < fields.size(); i++) {
        NestedField column = schema.findField(fields.get(i).sourceId());
        if (column != null
            && base.schema().findField(column.fieldId()) == null
            && !fields.get(i).transform().isVoid()
            && manifest.sequenceNumber() >= dropped
            && (manifest.hasExistingFiles() || manifest.hasAddedFiles())
            && manifest.partitions().get(i).lowerBound() == null) {
          throw LaterWrites.conflict(
              List.of(),
              "Later writes rewrote manifests without the partition values of "
                  + ColumnFit.name(schema, column));
        }
      }
    }
  }

  /** Those that first added the files, and not an undo that brought a copy back. */
  private List<Snapshot> writersOf(List<DataFile> files, RowReader reader) {
    Set<FileIdentity> wanted = new HashSet<>();
    files.forEach(file -> wanted.add(FileIdentity.of(file.location())));
    List<Snapshot> writers = new ArrayList<>();
    for (Snapshot snapshot : later.all()) {
      if (!wanted.isEmpty() && wanted.removeAll(FileChanges.of(reader, snapshot).added())) {
        writers.add(snapshot);
      }
    }
    return writers;
  }

  private Commit reversing(DefinitionChange change) {
    DefinitionChange.Ids before = change.before();
    DefinitionChange.Ids after = change.after();
    List<MetadataUpdate> updates = new ArrayList<>();
    if (before.schema() != after.schema()) {
      setColumns(
          SchemaUndo.of(
              kept(base.schemasById(), before.schema()),
              kept(base.schemasById(), after.schema()),
              base.schema()),
          updates);
    }
    int spec =
        SchemaUndo.pick("the partitioning", before.spec(), after.spec(), base.defaultSpecId());
    if (spec != base.defaultSpecId()) {
      updates.add(
          new MetadataUpdate.SetDefaultPartitionSpec(kept(base.specsById(), spec).specId()));
    }
    int order =
        SchemaUndo.pick(
            "the sort order", before.sortOrder(), after.sortOrder(), base.defaultSortOrderId());
    if (order != base.defaultSortOrderId()) {
      updates.add(
          new MetadataUpdate.SetDefaultSortOrder(kept(base.sortOrdersById(), order).orderId()));
    }
    change.properties().forEach((key, values) -> setProperty(key, values, updates));
    if (before.formatVersion() != after.formatVersion()) {
      warnings.add(
          "The format version stays %s: Iceberg cannot lower it.".formatted(base.formatVersion()));
    }
    for (String key : change.withheld()) {
      warnings.add(
          "The property '%s' stays as it is: its value looks secret or is long, and was not recorded."
              .formatted(Text.shorten(key, 100)));
    }
    Commit guarded =
        Reversal.underColumnsOf(base)
            .asserting(new UpdateRequirement.AssertDefaultSpecID(base.defaultSpecId()))
            .asserting(new UpdateRequirement.AssertDefaultSortOrderID(base.defaultSortOrderId()));
    return new Commit(guarded.requirements(), updates);
  }

  private void setColumns(Schema columns, List<MetadataUpdate> updates) {
    if (!columns.sameSchema(base.schema())) {
      Optional<Schema> known = base.schemas().stream().filter(columns::sameSchema).findFirst();
      // Adding one that the table has changes nothing, except that it frees partition fields'
      // names.
      updates.add(new MetadataUpdate.AddSchema(known.orElse(columns)));
      updates.add(new MetadataUpdate.SetCurrentSchema(known.map(Schema::schemaId).orElse(-1)));
    }
  }

  private void setProperty(
      String key, DefinitionChange.Values values, List<MetadataUpdate> updates) {
    String now = base.properties().get(key);
    String what = "the property '" + Text.shorten(key, 100) + "'";
    String old =
        SchemaUndo.pick(
                what,
                Optional.ofNullable(values.before()),
                Optional.ofNullable(values.after()),
                Optional.ofNullable(now))
            .orElse(null);
    if (!Objects.equals(old, now)) {
      updates.add(
          old == null
              ? new MetadataUpdate.RemoveProperties(Set.of(key))
              : new MetadataUpdate.SetProperties(Map.of(key, old)));
    }
  }

  private static <T> T kept(Map<Integer, T> byId, int id) {
    return Optional.ofNullable(byId.get(id))
        .orElseThrow(
            () ->
                TableUndo.impossible(
                    "an expiry has removed the table's earlier definition. Use ALTER TABLE."));
  }
}
