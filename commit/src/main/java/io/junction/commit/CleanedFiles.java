package io.junction.commit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.junction.commit.storage.FileKeySet;
import io.junction.commit.storage.FileKeys;
import io.junction.commit.storage.Manifests;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.commit.upstream.UpstreamCommits.Update;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.maintenance.Candidates;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Operation;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** Refuses a commit that names a file which Clean has deleted, or is about to. */
@Singleton
public final class CleanedFiles {
  /** These name files that they did not write. */
  private static final Set<String> REUSING_VERBS = Set.of(Statement.UNDO, "RESTORE");

  /** Rolls the intent back, since files are not read inside a transaction. */
  private static final class FilesNotRead extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Update update;

    FilesNotRead(Update update) {
      super(null, null, false, false);
      this.update = update;
    }
  }

  private final FileIO io;
  private final Candidates candidates;
  private final UpstreamCommits upstream;

  @Inject
  public CleanedFiles(Storage storage, Candidates candidates, UpstreamCommits upstream) {
    this.io = storage.io();
    this.candidates = candidates;
    this.upstream = upstream;
  }

  /**
   * Stores an intent and checks its files in one transaction. So Clean either finds the intent, or
   * has condemned the file before this looks. A statement writes its files after it opens, so its
   * manifests are read only if Clean has found candidates since.
   */
  Intents.Receipt guard(Operation op, List<Update> updates, Supplier<Intents.Receipt> store) {
    Instant since =
        op.hasWorkflow() && !REUSING_VERBS.contains(op.verb()) ? op.createdAt() : Instant.EPOCH;
    Map<UUID, Set<UUID>> named = new HashMap<>();
    while (true) {
      try {
        return candidates.transaction(
            () -> {
              Intents.Receipt receipt = store.get();
              if (receipt.stored() == Intents.Stored.YES) {
                updates.forEach(update -> check(update, since, named));
              }
              return receipt;
            });
      } catch (FilesNotRead unread) {
        named.put(unread.update.table().id(), keysOf(unread.update));
      }
    }
  }

  private void check(Update update, Instant since, Map<UUID, Set<UUID>> named) {
    Set<UUID> keys = named.get(update.table().id());
    if (keys == null && candidates.anyFoundSince(update.table(), since)) {
      throw new FilesNotRead(update);
    } else if (keys != null && !candidates.pardon(update.table(), keys)) {
      throw refusal(update.table());
    }
  }

  /** The list forgets a deleted file after a day, and another engine may be later than that. */
  void requirePresent(Dataset table, Commit commit, TableMetadata base) {
    if (candidates.swept(table)) {
      FileKeys keys = new FileKeys(base.location());
      List<String> files = new ArrayList<>();
      eachNamed(table, commit, base, manifest -> {}, files::add);
      if (!files.parallelStream()
          .filter(file -> keys.pathInside(file).isPresent())
          .allMatch(file -> io.newInputFile(file).exists())) {
        throw refusal(table);
      }
    }
  }

  boolean erasing(Dataset table) {
    return candidates.erasing(table);
  }

  private Set<UUID> keysOf(Update update) {
    TableMetadata base = upstream.load(update.table());
    FileKeys keys = new FileKeys(base.location());
    Set<UUID> named = new HashSet<>();
    Consumer<String> add = file -> named.addAll(keys.ofNamed(file));
    eachNamed(update.table(), Commit.of(update.request()), base, add, add);
    return named;
  }

  /** Every manifest of the commit, and the other files that its snapshots' parents do not have. */
  private void eachNamed(
      Dataset table,
      Commit commit,
      TableMetadata base,
      Consumer<String> onManifest,
      Consumer<String> onFile) {
    statisticsOf(commit).forEach(onFile);
    Map<Long, Snapshot> added = new HashMap<>();
    try {
      for (Snapshot snapshot : commit.snapshots()) {
        Long parentId = snapshot.parentId();
        Snapshot parent =
            parentId == null ? null : added.getOrDefault(parentId, base.snapshot(parentId));
        added.put(snapshot.snapshotId(), snapshot);
        onManifest.accept(requireNonNull(snapshot.manifestListLocation()));
        List<ManifestFile> manifests = snapshot.allManifests(io);
        manifests.forEach(manifest -> onManifest.accept(manifest.path()));
        eachNewFile(parent == null ? List.of() : parent.allManifests(io), manifests, onFile);
      }
    } catch (NotFoundException | NoSuchKeyException gone) {
      throw refusal(table);
    }
  }

  /** The statistics files that a commit sets. */
  public static List<String> statisticsOf(Commit commit) {
    return Stream.concat(
            commit.updatesOf(MetadataUpdate.SetStatistics.class).stream()
                .map(set -> set.statisticsFile().path()),
            commit.updatesOf(MetadataUpdate.SetPartitionStatistics.class).stream()
                .map(set -> set.partitionStatisticsFile().path()))
        .toList();
  }

  private void eachNewFile(
      List<ManifestFile> before, List<ManifestFile> after, Consumer<String> action) {
    FileKeySet rewritten = new FileKeySet();
    for (ManifestFile dropped : without(before, after)) {
      Manifests.eachFile(dropped, io, file -> rewritten.add(FileKeys.hash(file.location())));
    }
    for (ManifestFile manifest : without(after, before)) {
      Manifests.eachFile(
          manifest,
          io,
          file -> {
            if (!rewritten.contains(FileKeys.hash(file.location()))) {
              action.accept(file.location());
            }
          });
    }
  }

  private static List<ManifestFile> without(List<ManifestFile> these, List<ManifestFile> others) {
    Set<String> paths = others.stream().map(ManifestFile::path).collect(toSet());
    return these.stream().filter(manifest -> !paths.contains(manifest.path())).toList();
  }

  private static JunctionException refusal(Dataset table) {
    return new JunctionException(
        ErrorCode.INVALID_REQUEST,
        "The commit names a file of %s that is not in storage, or that Clean is deleting because no commit named it in time. Write the files again under new names, and claim the table for a write that takes long."
            .formatted(table.fullName()));
  }
}
