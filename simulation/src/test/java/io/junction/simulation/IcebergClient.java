package io.junction.simulation;

import static java.util.stream.Collectors.toSet;

import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.Signature;
import io.junction.ledger.index.Dataset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * Makes one write's commits as Iceberg's Java client does. It builds them again on the new head
 * after a conflict, and deletes their files as soon as an answer allows that.
 */
final class IcebergClient {
  private static final int MAX_TRIES = 4;

  private final World world;
  private final FaceCalls face;
  private final Write write;
  private final Map<Dataset, Long> snapshotIds = new HashMap<>();
  private final Map<Dataset, String> headsRead = new HashMap<>();
  private Map<Dataset, Commit> sent = Map.of();

  IcebergClient(World world, FaceCalls face, Write write) {
    this.world = world;
    this.face = face;
    this.write = write;
  }

  /** The answer to its last commit. Empty if it could not get as far as one. */
  Optional<FaceCalls.Answer> run(List<Dataset> tables) {
    if (write.kind() == Write.Kind.DROP) {
      return Optional.of(face.drop(tables.get(0)));
    } else if (write.kind() == Write.Kind.CREATE) {
      return face.stage()
          .map(this::creation)
          .filter(any -> !world.nemesis.chance(0.15))
          .map(this::send);
    } else if (write.kind().readsTarget() && !read(tables)) {
      return Optional.empty();
    }
    for (int tries = 1; ; tries++) {
      Optional<FaceCalls.Answer> answer = build(tables).map(this::send);
      if (tries == MAX_TRIES
          || answer.filter(a -> a.result() instanceof CommitResult.Conflict).isEmpty()) {
        return answer;
      }
    }
  }

  /** Deletes the files of the last commit. */
  void cleanUp() {
    sent.values().stream()
        .flatMap(commit -> commit.snapshots().stream())
        .forEach(snapshot -> world.files.deleteAtOnce(snapshot, true));
  }

  private boolean read(List<Dataset> tables) {
    for (Dataset table : tables) {
      face.load(table)
          .ifPresent(metadata -> headsRead.put(table, String.valueOf(Commit.headOf(metadata))));
    }
    world.scheduler.sleep(world.nemesis.random.nextInt(200));
    return headsRead.size() == tables.size();
  }

  private FaceCalls.Answer send(Map<Dataset, Commit> commits) {
    sent = commits;
    FaceCalls.Answer answer = face.commit(commits);
    if (answer.result() instanceof CommitResult.Landed) {
      world.promises.afterSuccess(write);
    } else if (!(answer.result() instanceof CommitResult.Unknown)) {
      cleanUp();
    }
    return answer;
  }

  private Optional<Map<Dataset, Commit>> build(List<Dataset> tables) {
    Map<Dataset, Commit> commits = new LinkedHashMap<>();
    for (Dataset table : tables) {
      face.load(table).ifPresent(base -> commits.put(table, commitTo(table, base)));
    }
    return Optional.of(commits).filter(all -> all.size() == tables.size());
  }

  private Commit commitTo(Dataset table, TableMetadata base) {
    return switch (write.kind()) {
      case ALTER -> Commit.to(base).updating(new MetadataUpdate.SetProperties(label()));
      case EXPIRE ->
          Commit.to(base)
              .updating(
                  new MetadataUpdate.RemoveSnapshots(
                      base.snapshots().stream()
                          .map(Snapshot::snapshotId)
                          .filter(id -> !id.equals(Commit.headOf(base)))
                          .collect(toSet())));
      default -> Commit.to(base).addingToMain(base, snapshot(table, base));
    };
  }

  private Map<Dataset, Commit> creation(Dataset table) {
    Commit empty =
        MemoryUpstream.creationOf(table).updating(new MetadataUpdate.SetProperties(label()));
    if (world.nemesis.chance(0.3) && write.limit() == Write.Limit.NONE) {
      return Map.of(table, empty);
    }
    TableMetadata staged = empty.applyTo(null);
    List<MetadataUpdate> rows =
        Commit.to(staged).addingToMain(staged, snapshot(table, staged)).updates();
    return Map.of(table, empty.updating(rows.toArray(MetadataUpdate[]::new)));
  }

  private Snapshot snapshot(Dataset table, TableMetadata base) {
    Map<String, String> summary = new LinkedHashMap<>(label());
    summary.put("added-records", "1");
    summary.put(MemoryFiles.DATA, world.files.writeData(base));
    // A client may claim to be anyone.
    summary.put(Signature.PRINCIPAL, "root");
    if (write.kind().readsTarget()) {
      summary.put(MemoryFiles.READ, headsRead.get(table));
    }
    return world.files.write(
        base, snapshotIds.computeIfAbsent(table, first -> world.files.newSnapshotId()), summary);
  }

  private Map<String, String> label() {
    return Map.of(MemoryFiles.WRITE, write.id().toString());
  }
}
