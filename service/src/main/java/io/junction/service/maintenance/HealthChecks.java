package io.junction.service.maintenance;

import io.junction.commit.storage.Storage;
import io.junction.commit.storage.TableFiles;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.TableDescriptor;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.maintenance.MaintenanceQueue;
import io.junction.ledger.maintenance.Policies;
import jakarta.inject.Inject;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.apache.iceberg.TableMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Measures a table's files. */
public final class HealthChecks {
  private static final Logger LOG = LoggerFactory.getLogger(HealthChecks.class);

  /** Bounds the time that a descriptor takes. */
  private static final int MAX_METADATA_FILES = 50_000;

  private final FileCounts files;
  private final Policies policies;
  private final MaintenanceQueue queue;
  private final UpstreamGateway upstream;
  private final Storage storage;

  @Inject
  HealthChecks(
      FileCounts files,
      Policies policies,
      MaintenanceQueue queue,
      UpstreamGateway upstream,
      Storage storage) {
    this.files = files;
    this.policies = policies;
    this.queue = queue;
    this.upstream = upstream;
    this.storage = storage;
  }

  /** Empty if storage fails, since the rest of a descriptor does not need it. */
  public Optional<TableDescriptor.Health> of(Dataset table, TableMetadata metadata) {
    MaintenanceQueue.Status status = queue.statusOf(table);
    FileCounts.Counts counts;
    long metadataBytes;
    try {
      counts = files.of(metadata);
      metadataBytes = metadataBytes(metadata);
    } catch (RuntimeException e) {
      LOG.warn("The files of table {} cannot be counted: {}", table.id(), e.toString());
      return Optional.empty();
    }
    int snapshots = metadata.snapshots().size();
    return Optional.of(
        new TableDescriptor.Health(
            counts.dataFiles(),
            counts.smallFiles(),
            counts.deleteFiles(),
            snapshots,
            counts.dataBytes(),
            metadataBytes,
            status.maintainedAt(),
            new HealthAdvice(policies.of(table), policies.scheduled(table), status)
                .on(counts, snapshots)));
  }

  /** Keeps a table's figures for the metrics. They stay as they were if it cannot be read. */
  void record(Dataset table) {
    try {
      TableMetadata metadata = upstream.load(table);
      FileCounts.Counts counts = files.of(metadata);
      queue.noteHealth(
          table, counts.mergeable(), counts.deleteFiles(), metadata.snapshots().size());
    } catch (RuntimeException e) {
      LOG.warn("The files of table {} cannot be counted: {}", table.id(), e.toString());
    }
  }

  private long metadataBytes(TableMetadata metadata) {
    String file = metadata.metadataFileLocation();
    String directory =
        file == null ? metadata.location() + "/metadata" : file.substring(0, file.lastIndexOf('/'));
    LongSummaryStatistics sizes = new LongSummaryStatistics();
    try {
      new TableFiles(storage, directory)
          .list(
              listed -> {
                sizes.accept(listed.bytes());
                if (sizes.getCount() == MAX_METADATA_FILES) {
                  throw new CancellationException();
                }
              });
    } catch (CancellationException enough) {
      LOG.debug("Only a part of {} was measured", directory, enough);
    }
    return sizes.getSum();
  }
}
