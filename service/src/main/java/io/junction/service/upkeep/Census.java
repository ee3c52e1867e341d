package io.junction.service.upkeep;

import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.JunctionException;
import io.junction.contract.Upkeep;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Workspaces;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares the index with the upstream catalog. It counts and never repairs. */
public final class Census {
  private static final Logger LOG = LoggerFactory.getLogger(Census.class);
  private static final int MAX_LISTED = 1_000;

  private final UpstreamGateway upstream;
  private final Storage storage;
  private final Datasets datasets;
  private final Workspaces workspaces;

  @Inject
  Census(UpstreamGateway upstream, Storage storage, Datasets datasets, Workspaces workspaces) {
    this.upstream = upstream;
    this.storage = storage;
    this.datasets = datasets;
    this.workspaces = workspaces;
  }

  public Upkeep.CensusReport take(Runnable heartbeat) {
    // A dataset is born before its table, so listing the tables first shows no false orphan.
    Set<TableIdentifier> tables = new UpstreamTables(upstream, heartbeat).names();
    long matched = 0;
    List<Upkeep.Phantom> phantoms = new ArrayList<>();
    for (Dataset dataset : datasets.allTables()) {
      heartbeat.run();
      TableIdentifier name = Upstream.nameOf(dataset);
      boolean listed = tables.remove(name);
      Optional<String> fault =
          dataset.state() == Dataset.Stage.LIVE ? faultOf(name) : Optional.empty();
      if (fault.isPresent()) {
        String workspace = workspaces.get(dataset.workspaceId()).name();
        phantoms.add(
            new Upkeep.Phantom(
                workspace, dataset.fullName(), DottedNames.format(name), fault.get()));
      } else if (listed || dataset.state() == Dataset.Stage.LIVE) {
        matched++;
      }
    }

    if (!tables.isEmpty() || !phantoms.isEmpty()) {
      LOG.warn("The census found {} orphans and {} phantoms", tables.size(), phantoms.size());
    }
    List<Upkeep.Orphan> orphans =
        tables.stream()
            .map(DottedNames::format)
            .sorted()
            .limit(MAX_LISTED)
            .map(Upkeep.Orphan::new)
            .toList();
    return new Upkeep.CensusReport(
        matched,
        tables.size(),
        phantoms.size(),
        orphans,
        phantoms.stream().limit(MAX_LISTED).toList());
  }

  /** A listing does not show that a table's metadata is gone, so each is loaded. */
  private Optional<String> faultOf(TableIdentifier name) {
    Optional<TableMetadata> table;
    try {
      table = upstream.find(name);
    } catch (JunctionException e) {
      // A catalog that is unavailable fails the census. One that answers has a fault in this table.
      upstream.ping();
      return UpstreamTables.whyUnloadable(e)
          .or(() -> Optional.of("The upstream catalog lists the table and fails to load it."));
    }
    return table.isEmpty()
        ? Optional.of("The upstream catalog has no such table.")
        : table
            .map(TableMetadata::currentSnapshot)
            .map(Snapshot::manifestListLocation)
            .flatMap(this::whyMissing);
  }

  private Optional<String> whyMissing(String manifestList) {
    Optional<String> unreachable = storage.whyUnreachable(manifestList);
    return unreachable.isPresent() || storage.io().newInputFile(manifestList).exists()
        ? unreachable
        : Optional.of("The table's manifest list is missing from storage.");
  }
}
