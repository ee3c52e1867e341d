package io.junction.commit.recovery;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JacksonException;
import io.junction.commit.Commit;
import io.junction.commit.storage.Listings;
import io.junction.commit.storage.Storage;
import io.junction.commit.storage.SyncingFileIO;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.Json;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.recovery.SealFiles;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;

/**
 * Keeps the seals of snapshots that leave a table, in the warehouse, for as long as keys last.
 * Without them a restored ledger could not tell that those writes have landed.
 */
public final class RemovedSeals {
  private final Storage storage;
  private final Listings listings;
  private final UpstreamCommits upstream;
  private final SealFiles files;

  @Inject
  RemovedSeals(Storage storage, Listings listings, UpstreamCommits upstream, SealFiles files) {
    this.storage = storage;
    this.listings = listings;
    this.upstream = upstream;
    this.files = files;
  }

  /** Deletes the files in which every key has outlived this lifetime. */
  public void prune(Duration keyLifetime, Runnable heartbeat) {
    for (String location : files.olderThan(keyLifetime)) {
      heartbeat.run();
      if (storage.whyUnreachable(location).isEmpty()) {
        storage.io().deleteFile(location);
      }
      files.remove(location);
    }
  }

  /** Saves those that a commit is about to remove. */
  void keep(Dataset table, Commit commit) {
    Set<Long> ids =
        commit.updatesOf(MetadataUpdate.RemoveSnapshots.class).stream()
            .flatMap(remove -> remove.snapshotIds().stream())
            .collect(toSet());
    if (ids.isEmpty()) {
      return;
    }
    TableMetadata base = upstream.load(table);
    List<SealedSignature> seals =
        base.snapshots().stream()
            .filter(snapshot -> ids.contains(snapshot.snapshotId()))
            .flatMap(snapshot -> SealedSignature.of(table.id(), snapshot).stream())
            .toList();
    if (seals.isEmpty()) {
      return;
    }
    String location = directoryOf(table.workspaceId()) + "/" + UUID.randomUUID() + ".json";
    // Noted first, so that it is pruned even if this worker dies.
    files.add(table.workspaceId(), location);
    FileIO io = new SyncingFileIO(storage.io(), storage.disk());
    try (OutputStream out = io.newOutputFile(location).createOrOverwrite()) {
      out.write(Json.mapper().writeValueAsBytes(seals));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The files that were written after the ledger's backup. */
  List<String> unknownFiles(UUID workspaceId) {
    String directory = directoryOf(workspaceId);
    List<String> names = listings.namesIn(directory);
    Set<String> known = files.of(workspaceId);
    return names.stream()
        .map(name -> directory + "/" + name)
        .filter(location -> !known.contains(location))
        .toList();
  }

  /** None if the file was cut short, since its commit then was never sent, or if it is pruned. */
  List<SealedSignature> read(String location) {
    try (InputStream in = storage.io().newInputFile(location).newStream()) {
      return List.of(Json.mapper().readValue(in, SealedSignature[].class));
    } catch (JacksonException | NotFoundException e) {
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String directoryOf(UUID workspaceId) {
    return storage.warehouse() + "/signatures/" + workspaceId;
  }
}
