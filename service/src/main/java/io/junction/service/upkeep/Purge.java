package io.junction.service.upkeep;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.junction.commit.ChangeSet;
import io.junction.commit.Committer;
import io.junction.commit.past.TrimmedSnapshots;
import io.junction.commit.recovery.Recovery;
import io.junction.commit.storage.Location;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.ledger.Lifetimes;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Dropped;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes dropped tables for good. One whose files must stay only leaves the index. */
public final class Purge {
  private static final Logger LOG = LoggerFactory.getLogger(Purge.class);

  private final Dropped dropped;
  private final Datasets datasets;
  private final UpstreamGateway upstream;
  private final Storage storage;
  private final Committer committer;
  private final Lifetimes lifetimes;
  private final Recovery recovery;
  private final TrimmedSnapshots trimmed;

  @Inject
  public Purge(
      Dropped dropped,
      Datasets datasets,
      UpstreamGateway upstream,
      Storage storage,
      Committer committer,
      Lifetimes lifetimes,
      TrimmedSnapshots trimmed,
      Recovery recovery) {
    this.dropped = dropped;
    this.datasets = datasets;
    this.upstream = upstream;
    this.storage = storage;
    this.committer = committer;
    this.lifetimes = lifetimes;
    this.trimmed = trimmed;
    this.recovery = recovery;
  }

  public int purge(Runnable heartbeat) {
    int purged = 0;
    recovery.catchUpAll();
    List<Dataset> due =
        dropped.markForPurge(lifetimes.droppedTables()).stream()
            .flatMap(id -> datasets.find(id).stream())
            .toList();
    Set<Location> locations =
        due.stream()
            .filter(d -> !d.isView() && !d.adopted())
            .map(Purge::locationOf)
            .collect(toSet());
    FileUsers others =
        new FileUsers(upstream, storage.io(), this::trimmedFrom, locations, heartbeat);
    for (Dataset dataset : due) {
      heartbeat.run();
      purged += datasets.find(dataset.id()).filter(d -> purge(d, others)).isPresent() ? 1 : 0;
    }
    return purged;
  }

  /** The dataset goes last, so that a purge that fails is tried again and leaves no orphan. */
  private boolean purge(Dataset dataset, FileUsers others) {
    try {
      // A restored ledger may lack the undrop that brought this table back.
      if (recovery.catchUp(dataset.workspaceId())) {
        return false;
      }
      Optional<String> kept = dataset.isView() ? Optional.empty() : whyFilesStay(dataset, others);
      if (!dataset.isView() && kept.isEmpty()) {
        upstream.dropIfPresent(Upstream.nameOf(dataset));
        storage.deleteAll(requireNonNull(dataset.location()));
      }
      forget(dataset, kept);
      return true;
    } catch (RuntimeException e) {
      LOG.warn("Dataset {} is not purged yet: {}", dataset.id(), e.toString());
      return false;
    }
  }

  private Optional<String> whyFilesStay(Dataset table, FileUsers others) {
    if (table.adopted()) {
      return Optional.of("it was adopted");
    }
    TableIdentifier name = Upstream.nameOf(table);
    Optional<TableMetadata> found = upstream.find(name);
    if (found.isPresent() && !found.get().propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
      return Optional.of("it has gc.enabled=false");
    }

    // The other table may be another workspace's, so only the log names it.
    Optional<TableIdentifier> other = others.another(locationOf(table), name);
    other.ifPresent(user -> LOG.warn("The files of {} stay, since {} uses them", name, user));
    return other.map(user -> "another table uses its location");
  }

  /** Only an adopted table can have named a file outside its location. */
  private Iterable<Snapshot> trimmedFrom(TableIdentifier name) {
    return datasets
        .findUpstream(List.of(name.namespace().levels()), name.name())
        .filter(Dataset::adopted)
        .map(trimmed::of)
        .orElse(List.of());
  }

  private static Location locationOf(Dataset table) {
    return Location.of(requireNonNull(table.location())).orElseThrow().real();
  }

  private void forget(Dataset dataset, Optional<String> whyFilesStay) {
    if (dataset.isView()) {
      datasets.forget(dataset);
      return;
    }
    String note = whyFilesStay.map(why -> "The table's files stay: " + why + ".").orElse("");
    Runnable forget = () -> datasets.forget(dataset);
    var change =
        new ChangeSet.IndexChange(
            Action.DROP_TABLE, "PURGE TABLE", dataset.fullName(), dataset.id(), note, forget);
    committer
        .commit(new Caller.System(dataset.workspaceId(), "purge"), ChangeSet.of(change))
        .orThrow();
  }
}
