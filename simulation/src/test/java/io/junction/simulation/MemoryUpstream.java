package io.junction.simulation;

import io.junction.commit.Commit;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types;

/** An upstream catalog in memory. It applies commits with Iceberg's own code, and answers badly. */
final class MemoryUpstream implements UpstreamCommits {
  /** By their physical names. */
  final Map<String, TableMetadata> tables = new LinkedHashMap<>();

  /** What a worker's cache may hold. */
  private final Map<String, TableMetadata> cached = new HashMap<>();

  private final Map<String, Boolean> refusedWrites = new HashMap<>();
  private final Nemesis nemesis;
  private final Consumer<List<Update>> afterLanding;

  MemoryUpstream(Nemesis nemesis, Consumer<List<Update>> afterLanding) {
    this.nemesis = nemesis;
    this.afterLanding = afterLanding;
  }

  /** The commit that creates a table with no rows. */
  static Commit creationOf(Dataset table) {
    return new Commit(
        List.of(new UpdateRequirement.AssertTableDoesNotExist()),
        List.of(
            new MetadataUpdate.AssignUUID(table.id().toString()),
            new MetadataUpdate.UpgradeFormatVersion(2),
            new MetadataUpdate.AddSchema(
                new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()))),
            new MetadataUpdate.SetCurrentSchema(-1),
            new MetadataUpdate.AddPartitionSpec(PartitionSpec.unpartitioned()),
            new MetadataUpdate.SetDefaultPartitionSpec(-1),
            new MetadataUpdate.AddSortOrder(SortOrder.unsorted()),
            new MetadataUpdate.SetDefaultSortOrder(-1),
            new MetadataUpdate.SetLocation(table.location())));
  }

  /** The ids of the {@link Write}s that a commit holds. A void and an expiry have none. */
  static Stream<String> writesOf(Commit commit) {
    return Stream.concat(
            commit.snapshots().stream().map(Snapshot::summary),
            commit.updatesOf(MetadataUpdate.SetProperties.class).stream()
                .map(MetadataUpdate.SetProperties::updated))
        .flatMap(entries -> Stream.ofNullable(entries.get(MemoryFiles.WRITE)))
        .flatMap(ids -> Stream.of(ids.split(",", -1)));
  }

  @Override
  public Optional<TableMetadata> find(TableIdentifier table) {
    nemesis.step();
    Optional<TableMetadata> found = Optional.ofNullable(tables.get(table.name()));
    found
        .filter(any -> nemesis.chance(0.7))
        .ifPresent(metadata -> cached.put(table.name(), metadata));
    return found;
  }

  @Override
  public TableMetadata loadUnless(Predicate<TableMetadata> willDo, Dataset table) {
    return Optional.ofNullable(cached.get(table.upstreamName()))
        .filter(willDo)
        .orElseGet(() -> load(table));
  }

  @Override
  public boolean commitsAtomically() {
    return true;
  }

  /** The fence is told of nothing but a refusal, so a false 200 or 409 is the same as no answer. */
  @Override
  public Optional<String> commit(List<Update> updates) {
    try {
      nemesis.step();
    } catch (JunctionException outage) {
      return Optional.empty();
    }
    Commit first = Commit.of(updates.get(0).request());
    if (writesOf(first)
        .anyMatch(
            write ->
                refusedWrites.computeIfAbsent(
                    write, unknown -> nemesis.strikes(Fault.LASTING_REFUSAL)))) {
      return Optional.of("It is too large.");
    }
    if (nemesis.strikes(Fault.LATE_COMMIT)) {
      nemesis.later(() -> apply(updates));
    } else if (!nemesis.strikes(Fault.LOST_COMMIT)) {
      apply(updates);
      // Nothing could stop a second copy of a change without a snapshot, so the network makes none.
      if ((first.creates() || !first.snapshots().isEmpty())
          && nemesis.strikes(Fault.DOUBLED_COMMIT)) {
        nemesis.later(() -> apply(updates));
      }
    }
    return nemesis.strikes(Fault.FALSE_REFUSAL) ? Optional.of("No.") : Optional.empty();
  }

  @Override
  public void dropIfPresent(TableIdentifier table) {
    nemesis.step();
    tables.remove(table.name());
  }

  private void apply(List<Update> updates) {
    if (tryApply(updates)) {
      afterLanding.accept(updates);
    }
  }

  /** Commits to all the tables or to none, past the face. */
  boolean tryApply(List<Update> updates) {
    Map<String, TableMetadata> next = new LinkedHashMap<>();
    for (Update update : updates) {
      TableMetadata base = tables.get(update.table().upstreamName());
      if (base == null && !Commit.of(update.request()).creates()) {
        return false;
      }
      try {
        update.request().requirements().forEach(requirement -> requirement.validate(base));
        TableMetadata.Builder table =
            base == null ? TableMetadata.buildFromEmpty() : TableMetadata.buildFrom(base);
        update.request().updates().forEach(change -> change.applyTo(table));
        next.put(update.table().upstreamName(), table.discardChanges().build());
      } catch (CommitFailedException | ValidationException | IllegalArgumentException refusal) {
        return false;
      }
    }
    tables.putAll(next);
    return true;
  }
}
