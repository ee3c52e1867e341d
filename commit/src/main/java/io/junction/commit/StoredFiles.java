package io.junction.commit;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.junction.commit.rules.ManifestRules;
import io.junction.commit.rules.NarrowedColumns;
import io.junction.commit.rules.StatisticsRules;
import io.junction.commit.storage.FileSync;
import io.junction.commit.storage.Manifests;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Operation;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The files of commits, in the lake's storage. */
@Singleton
public final class StoredFiles implements CommitFiles {
  private static final Logger LOG = LoggerFactory.getLogger(StoredFiles.class);

  private static final long LARGE_BYTES = 1 << 20;

  private record Admitted(UUID table, List<String> manifestLists) {
    static Admitted of(Part part) {
      return new Admitted(
          part.table().id(),
          part.commit().snapshots().stream().map(Snapshot::manifestListLocation).toList());
    }
  }

  private record Counted(Optional<AffectedRows> rows) {}

  private record Replace(String baseLocation, String commit) {}

  private final Storage storage;
  private final AppendWriter appends;
  private final Datasets datasets;
  private final CleanedFiles cleaned;
  private final Predicate<String> exempt;
  private final Duration maxAdmitTime;

  /** The manifest lists whose files were synced lately. */
  private final Cache<String, Boolean> synced =
      Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofMinutes(10)).build();

  /** The files of the snapshots that were written here and are not synced, by manifest list. */
  private final Cache<String, List<String>> written =
      Caffeine.newBuilder().maximumSize(1_000).expireAfterWrite(Duration.ofMinutes(1)).build();

  private final Cache<Admitted, Counted> awaitingResend =
      Caffeine.newBuilder().maximumSize(1_000).expireAfterWrite(Duration.ofMinutes(10)).build();

  private final Cache<Replace, Snapshot> overwrites =
      Caffeine.newBuilder().maximumSize(100).expireAfterWrite(Duration.ofMinutes(10)).build();

  @Inject
  StoredFiles(Storage storage, Datasets datasets, CleanedFiles cleaned) {
    this(storage, datasets, cleaned, file -> false, SendAgain.MAX_WAIT);
  }

  /** For tests. Iceberg's compatibility kit commits made-up paths, which have to be exempt. */
  public StoredFiles(
      Storage storage,
      Datasets datasets,
      CleanedFiles cleaned,
      Predicate<String> exempt,
      Duration maxAdmitTime) {
    this.storage = storage;
    this.appends = new AppendWriter(storage.io());
    this.datasets = datasets;
    this.cleaned = cleaned;
    this.exempt = exempt;
    this.maxAdmitTime = maxAdmitTime;
  }

  /**
   * After a long time at this the engine may have given up, seen no commit in the table, and
   * deleted the files. So it must send the commit again, which then finds this work done.
   */
  @Override
  public Map<UUID, AffectedRows> admit(List<Part> parts) {
    Map<UUID, AffectedRows> rows = new HashMap<>();
    List<Part> unchecked = new ArrayList<>();
    long start = System.nanoTime();
    for (Part part : parts) {
      Commit commit = part.commit();
      if (commit.updates().stream().anyMatch(StatisticsRules::sets)) {
        StatisticsRules.check(
            datasets, storage.io(), part.table(), commit, commit.applyTo(part.base()));
      }
      if (commit.snapshots().isEmpty()) {
        continue;
      }
      Counted earlier = awaitingResend.getIfPresent(Admitted.of(part));
      if (earlier == null) {
        unchecked.add(part);
      }
      (earlier == null ? check(part) : earlier)
          .rows()
          .ifPresent(counted -> rows.put(part.table().id(), counted));
    }
    for (Part part : parts) {
      if (part.base() != null
          && (unchecked.contains(part) || part.commit().snapshots().isEmpty())) {
        cleaned.requirePresent(part.table(), part.commit(), part.base());
        NarrowedColumns.check(storage.io(), part.commit(), part.base());
      }
    }
    if (!unchecked.isEmpty() && System.nanoTime() - start > maxAdmitTime.toNanos()) {
      for (Part part : unchecked) {
        awaitingResend.put(
            Admitted.of(part), new Counted(Optional.ofNullable(rows.get(part.table().id()))));
      }
      throw new SendAgain(
          "The commit's files took long to check and sync. That is done now.", null);
    }
    return rows;
  }

  private Counted check(Part part) {
    Commit commit = part.commit();
    TableMetadata after = commit.applyTo(part.base());
    ManifestRules.check(datasets, storage.io(), part.table(), commit.snapshots(), after, exempt);
    sync(commit);
    return new Counted(EngineCounts.of(part, after, storage.io()));
  }

  @Override
  public Commit besideErasure(Dataset table, Commit commit) {
    return commit.updates().stream().anyMatch(StatisticsRules::sets) && cleaned.erasing(table)
        ? StatisticsRules.leftOutOf(commit, table)
        : commit;
  }

  @Override
  public Intents.Receipt unlessCleaned(
      Operation op, List<UpstreamCommits.Update> updates, Supplier<Intents.Receipt> store) {
    return cleaned.guard(op, updates, store);
  }

  @Override
  public Commit withEmptySnapshot(Commit commit, TableMetadata base) {
    Draft draft = new Draft(commit.applyTo(base), storage.io());
    Snapshot empty = Draft.inThisThread(draft.table().newFastAppend()).apply();
    written.put(empty.manifestListLocation(), draft.written());
    return commit.addingToMain(base, empty);
  }

  @Override
  public NewSnapshot append(TableMetadata base, List<DataFile> files, Map<String, String> summary) {
    NewSnapshot made = appends.write(base, files, summary);
    written.put(
        made.snapshot().manifestListLocation(),
        Stream.concat(made.metadataFiles().stream(), files.stream().map(DataFile::location))
            .toList());
    return made;
  }

  @Override
  public void discard(NewSnapshot lost) {
    written.invalidate(lost.snapshot().manifestListLocation());
    appends.delete(lost.metadataFiles());
  }

  @Override
  public void syncIfLarge(List<DataFile> files) {
    if (files.stream().mapToLong(DataFile::fileSizeInBytes).sum() >= LARGE_BYTES) {
      try {
        storage.disk().sync(files.stream().map(DataFile::location).toList());
      } catch (IOException e) {
        throw notSynced(e);
      }
    }
  }

  /** As with {@link #admit}, a slow one is kept for the engine's next try. */
  @Override
  public Snapshot overwrite(
      Dataset table, Commit replace, TableMetadata base, TableMetadata redefined) {
    Replace key = new Replace(base.metadataFileLocation(), replace.toJson());
    Snapshot earlier = overwrites.getIfPresent(key);
    if (earlier != null) {
      return earlier;
    }
    long start = System.nanoTime();
    Optional<Snapshot> rows = replace.lastSnapshot();
    ManifestRules.check(datasets, storage.io(), table, rows.stream().toList(), redefined, exempt);
    Snapshot overwrite = Overwrite.of(storage.io(), base, redefined, rows.orElse(null));
    overwrites.put(key, overwrite);
    if (System.nanoTime() - start > maxAdmitTime.toNanos()) {
      throw new SendAgain("The replace took long to prepare. That is done now.", null);
    }
    return overwrite;
  }

  @Override
  public void deleteAll(String location) {
    storage.deleteAll(location);
  }

  @Override
  public void sync(Commit commit) {
    try {
      List<String> files = new ArrayList<>();
      List<Snapshot> unsynced =
          commit.snapshots().stream()
              .filter(snapshot -> FileSync.isNeededFor(snapshot.manifestListLocation()))
              .filter(snapshot -> synced.getIfPresent(snapshot.manifestListLocation()) == null)
              .toList();
      unsynced.forEach(snapshot -> collect(snapshot, files));
      files.addAll(CleanedFiles.statisticsOf(commit));
      storage.disk().sync(files);
      unsynced.forEach(snapshot -> synced.put(snapshot.manifestListLocation(), true));
    } catch (IOException | UncheckedIOException | NotFoundException e) {
      throw notSynced(e);
    }
  }

  private static JunctionException notSynced(Exception e) {
    LOG.warn("A commit's files could not be synced: {}", e.toString());
    return new JunctionException(
        ErrorCode.UNAVAILABLE,
        "The worker could not sync the commit's files to disk. Its log has the cause.",
        e);
  }

  private void collect(Snapshot snapshot, List<String> files) {
    List<String> own = written.asMap().remove(snapshot.manifestListLocation());
    if (own != null) {
      files.addAll(own);
      return;
    }
    files.add(snapshot.manifestListLocation());
    long number = snapshot.sequenceNumber();
    for (ManifestFile manifest : Manifests.of(snapshot, storage.io())) {
      if (manifest.sequenceNumber() == number) {
        files.add(manifest.path());
        if (manifest.hasAddedFiles()) {
          Manifests.eachFile(
              manifest,
              storage.io(),
              file -> {
                if (Objects.equals(file.fileSequenceNumber(), number)) {
                  files.add(file.location());
                }
              });
        }
      }
    }
  }
}
