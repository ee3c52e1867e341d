package io.junction.service.upkeep;

import io.junction.commit.storage.FileKeySet;
import io.junction.commit.storage.FileKeys;
import io.junction.commit.storage.Location;
import io.junction.commit.storage.Manifests;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.JunctionException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** Reads which places one upstream table names. A manifest that is gone names nothing. */
final class TableScan {
  /** Below every sequence number, also those of format version 1. */
  static final long FROM_THE_START = -1;

  private final FileIO io;
  private final Runnable heartbeat;
  private final Consumer<String> note;
  private final FileKeySet seen = new FileKeySet();
  private boolean whole = true;

  TableScan(FileIO io, Runnable heartbeat, Consumer<Location> note) {
    this.io = io;
    this.heartbeat = heartbeat;
    this.note = place -> Location.of(place).map(Location::real).ifPresent(note);
  }

  /** Leaves out the snapshots and manifests up to a sequence number. */
  void read(Iterable<Snapshot> snapshots, long after) {
    for (Snapshot snapshot : snapshots) {
      heartbeat.run();
      if (snapshot.sequenceNumber() > after) {
        read(snapshot, after);
      }
    }
  }

  private void read(Snapshot snapshot, long after) {
    Optional.ofNullable(snapshot.manifestListLocation()).ifPresent(note);
    List<ManifestFile> manifests = new ArrayList<>();
    unlessGone(snapshot.manifestListLocation(), () -> manifests.addAll(Manifests.of(snapshot, io)));
    for (ManifestFile manifest : manifests) {
      if (manifest.sequenceNumber() > after && seen.add(FileKeys.hash(manifest.path()))) {
        note.accept(manifest.path());
        unlessGone(
            manifest.path(),
            () -> Manifests.eachFile(manifest, io, f -> note.accept(f.location())));
      }
    }
  }

  /** An expiry may have removed what was loaded, while newer manifests name the same files. */
  void requireWhole(UpstreamGateway upstream, TableIdentifier name, TableMetadata table) {
    long version = table.lastUpdatedMillis();
    if (!whole
        && upstream.find(name).filter(now -> now.lastUpdatedMillis() != version).isPresent()) {
      throw new IllegalStateException("it changed while it was read");
    }
  }

  /** Why a failure leaves a table's files unknown. Empty if its metadata file is gone. */
  static Optional<String> whyUnknown(RuntimeException e) {
    Throwable cause = e instanceof JunctionException && e.getCause() != null ? e.getCause() : e;
    return e instanceof JunctionException && isGone(cause)
        ? Optional.empty()
        : Optional.of(cause.toString());
  }

  private void unlessGone(String file, Runnable read) {
    heartbeat.run();
    try {
      read.run();
    } catch (RuntimeException e) {
      // Hadoop also reports a file that the worker may not open as not found.
      if (!isGone(e)
          || !Location.of(file).flatMap(Location::onDisk).map(Files::notExists).orElse(true)) {
        throw e;
      }
      whole = false;
    }
  }

  private static boolean isGone(Throwable failure) {
    return failure instanceof NoSuchKeyException
        || (failure instanceof NotFoundException && !(failure instanceof Storage.Unreachable));
  }
}
