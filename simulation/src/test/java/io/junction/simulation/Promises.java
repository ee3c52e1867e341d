package io.junction.simulation;

import static io.junction.simulation.Violation.Promise.GOVERNED;
import static io.junction.simulation.Violation.Promise.NOTHING_HALF_MADE;
import static io.junction.simulation.Violation.Promise.ONCE;
import static io.junction.simulation.Violation.Promise.SETTLES;
import static io.junction.simulation.Violation.Promise.SIGNED;
import static io.junction.simulation.Violation.Promise.TRUTH;
import static java.util.stream.Collectors.toMap;

import io.junction.commit.Commit;
import io.junction.commit.Signature;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.Outcome;
import io.junction.contract.Step;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.StagedChanges;
import io.junction.ledger.operation.Transition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;

/**
 * Checks the promises. It is told of each landing, transition and deletion as it happens, which are
 * the only steps that can break one, and judges by what the upstream has taken.
 */
final class Promises {
  private final World world;
  private final Map<String, Write> writes = new HashMap<>();
  private final Set<String> landedWrites = new HashSet<>();
  private final Set<UUID> landedOperations = new HashSet<>();
  private final Set<String> neededFiles = new HashSet<>();
  private final Set<UUID> changed = new LinkedHashSet<>();

  /** A create lands only if its table gets its name. These wait for that, by their datasets. */
  private final Map<UUID, List<UpstreamCommits.Update>> nameless = new LinkedHashMap<>();

  /** For each commit to several tables, the sequence number that it reached in each. */
  private final List<Map<UUID, Long>> spanning = new ArrayList<>();

  /** The attempts that have lost their right to commit. */
  private final Set<List<Object>> revoked = new HashSet<>();

  /** How many commits have landed with several operations' appends. */
  int groups;

  Promises(World world) {
    this.world = world;
  }

  void expect(Write write) {
    writes.put(write.id().toString(), write);
  }

  boolean hasLanded(Write write) {
    return landedWrites.contains(write.id().toString());
  }

  /** The upstream has taken a commit from the face. */
  void afterLanding(List<UpstreamCommits.Update> updates) {
    Commit first = Commit.of(updates.get(0).request());
    if (first.creates()) {
      nameless.put(updates.get(0).table().id(), updates);
    } else if (first.snapshots().stream().map(Signature::operationOf).distinct().count() > 1) {
      groups++;
      first.snapshots().forEach(snapshot -> landMember(updates.get(0).table(), snapshot));
    } else {
      land(updates);
    }
  }

  private void landMember(Dataset table, Snapshot snapshot) {
    Commit own = new Commit(List.of(), List.of(new MetadataUpdate.AddSnapshot(snapshot)));
    require(signerOf(own).sharesTurn(), SIGNED, "shares a commit, and is no append", signerOf(own));
    land(List.of(new UpstreamCommits.Update(table, own.request())));
  }

  /** A write has landed without a commit through the face. */
  void afterLanding(Write write, UUID operationId) {
    require(landedWrites.add(write.id().toString()), ONCE, "landed twice", write);
    require(write.limit() == Write.Limit.NONE, GOVERNED, "landed", write);
    landedOperations.add(operationId);
  }

  void beforeDelete(String file) {
    require(
        !neededFiles.contains(file),
        TRUTH,
        "belongs to a commit that landed, and is deleted",
        file);
  }

  void beforeTransition(Operation op, Transition transition) {
    changed.add(op.id());
    require(
        op.open() || op.state().phase().equals(transition.state().phase()),
        TRUTH,
        "changes its outcome",
        op);
    if (transition.event() instanceof Event.IntentStored stored) {
      require(
          !revoked.contains(List.of(op.id(), stored.attempt())) && !op.unwanted(),
          GOVERNED,
          "passes the fence with a revoked attempt",
          op);
    }
  }

  /** Someone was told that this attempt is revoked. */
  void afterRevoking(UUID operationId, int attempt) {
    revoked.add(List.of(operationId, attempt));
  }

  void afterTransaction() {
    for (UUID id : List.copyOf(nameless.keySet())) {
      Dataset table = world.index.datasets.get(id);
      if (table != null && table.state() == Dataset.Stage.LIVE) {
        land(nameless.remove(id));
      }
    }
    changed.stream()
        .map(world.operations.entries::get)
        .filter(Objects::nonNull)
        .forEach(this::checkOutcome);
    changed.clear();
  }

  /** A client was told that its write has landed. */
  void afterSuccess(Write write) {
    require(
        write.kind() == Write.Kind.EXPIRE || write.transaction() != null || hasLanded(write),
        TRUTH,
        "was answered with success, and has not landed",
        write);
  }

  /** A reader has seen the tables at these sequence numbers. */
  void afterRead(Map<UUID, Long> heads) {
    for (Map<UUID, Long> commit : spanning) {
      long ways =
          commit.keySet().stream()
              .filter(heads::containsKey)
              .map(table -> heads.get(table) >= commit.get(table))
              .distinct()
              .count();
      require(ways < 2, NOTHING_HALF_MADE, "was read in part", commit);
    }
  }

  /** No process is left. */
  void atEnd() {
    for (Operation op : world.operations.entries.values()) {
      require(
          op.outcome() != Outcome.OPEN && op.state().step() == Step.CLOSE,
          SETTLES,
          "has not ended",
          op);
      checkOutcome(op);
    }
    for (StagedChanges.StagedCommit staged : world.staging.everStaged) {
      Stream<String> files =
          UpdateTableRequestParser.fromJson(staged.request()).updates().stream()
              .flatMap(
                  update ->
                      update instanceof MetadataUpdate.AddSnapshot add
                          ? filesOf(add.snapshot())
                          : Stream.empty());
      boolean left =
          files.anyMatch(
              file -> world.files.synced.containsKey(file) && !neededFiles.contains(file));
      require(
          !left && !world.files.metadata.containsKey(staged.metadataLocation()),
          NOTHING_HALF_MADE,
          "has left a file",
          staged.datasetId());
    }
    Set<String> locations = new HashSet<>();
    for (Dataset table : world.index.datasets.values()) {
      boolean there = world.upstream.tables.containsKey(table.upstreamName());
      require(
          table.state() == Dataset.Stage.DROPPED || (table.state() == Dataset.Stage.LIVE && there),
          NOTHING_HALF_MADE,
          "is half made",
          table);
      locations.add(table.location());
    }
    Stream.concat(
            world.upstream.tables.values().stream().map(TableMetadata::location),
            world.files.synced.keySet().stream()
                .map(file -> file.substring(0, file.lastIndexOf('/'))))
        .forEach(
            location ->
                require(
                    locations.contains(location), NOTHING_HALF_MADE, "has no dataset", location));
  }

  private void land(List<UpstreamCommits.Update> updates) {
    List<Commit> commits = updates.stream().map(update -> Commit.of(update.request())).toList();
    Operation op = signerOf(commits.get(0));
    // A transaction's new tables come by themselves.
    require(landedOperations.add(op.id()) || op.isTransaction(), ONCE, "landed twice", op);
    if (op.isTransaction()) {
      require(!op.dryRun(), GOVERNED, "landed", op);
      commits.stream()
          .flatMap(MemoryUpstream::writesOf)
          .distinct()
          .map(writes::get)
          .forEach(write -> landStatement(op, write));
      commits.stream().flatMap(commit -> commit.snapshots().stream()).forEach(this::checkRebuilt);
    } else {
      checkOutcome(op);
      MemoryUpstream.writesOf(commits.get(0))
          .findFirst()
          .map(writes::get)
          .ifPresent(write -> land(op, write, updates.size()));
    }
    if (updates.size() > 1 && commits.stream().noneMatch(commit -> commit.snapshots().isEmpty())) {
      spanning.add(
          updates.stream()
              .collect(
                  toMap(
                      u -> u.table().id(),
                      u -> Commit.of(u.request()).lastSnapshot().orElseThrow().sequenceNumber())));
    }
    for (Commit commit : commits) {
      require(signerOf(commit).id().equals(op.id()), SIGNED, "has two signatures", op);
      commit.snapshots().forEach(snapshot -> checkSnapshot(op, snapshot));
    }
  }

  private void land(Operation op, Write write, int tables) {
    // Without a key or a snapshot, each copy of a request is a change of its own.
    boolean keyless = write.kind() == Write.Kind.ALTER && !op.hasWorkflow();
    require(landedWrites.add(write.id().toString()) || keyless, ONCE, "landed twice", write);
    require(write.limit() == Write.Limit.NONE, GOVERNED, "landed", write);
    require(
        op.principal().equals(write.principal())
            && (!op.hasWorkflow() || op.id().equals(write.id())),
        SIGNED,
        "landed under " + op.id(),
        write);
    require(
        tables == Math.max(1, write.tables().size()), NOTHING_HALF_MADE, "landed in part", write);
  }

  private void landStatement(Operation transaction, Write write) {
    require(landedWrites.add(write.id().toString()), ONCE, "landed twice", write);
    require(write.limit() == Write.Limit.NONE, GOVERNED, "landed", write);
    require(
        transaction.id().equals(write.transaction()),
        SIGNED,
        "landed under " + transaction.id(),
        write);
    landedOperations.add(write.id());
    changed.add(write.id());
    changed.add(transaction.id());
  }

  /** Only a plain append may be put on a head that it has not seen, which drops what it read. */
  private void checkRebuilt(Snapshot snapshot) {
    Stream<String> ids =
        Stream.ofNullable(snapshot.summary().get(MemoryFiles.WRITE))
            .flatMap(all -> Stream.of(all.split(",", -1)));
    boolean blind = !snapshot.summary().containsKey(MemoryFiles.READ);
    ids.map(writes::get)
        .forEach(
            write ->
                require(
                    !blind || !write.kind().readsTarget(),
                    ONCE,
                    "overwrote a write that it had not read",
                    write));
  }

  private static Stream<String> filesOf(Snapshot snapshot) {
    return Stream.concat(
        Stream.of(snapshot.manifestListLocation()), MemoryFiles.dataOf(snapshot).stream());
  }

  private void checkSnapshot(Operation op, Snapshot snapshot) {
    for (String file : filesOf(snapshot).toList()) {
      require(
          world.files.synced.getOrDefault(file, false),
          TRUTH,
          "landed with a file that is deleted or not synced",
          op);
      neededFiles.add(file);
    }
    String read = snapshot.summary().get(MemoryFiles.READ);
    require(
        !op.hasWorkflow() || read == null || read.equals(String.valueOf(snapshot.parentId())),
        ONCE,
        "overwrote a write that it had not read",
        op);
    require(
        op.principal().equals(snapshot.summary().get(Signature.PRINCIPAL)),
        SIGNED,
        "names another principal",
        op);
  }

  private Operation signerOf(Commit commit) {
    Stream<Map<String, String>> signed =
        commit.snapshots().isEmpty()
            ? commit.updatesOf(MetadataUpdate.SetProperties.class).stream()
                .map(MetadataUpdate.SetProperties::updated)
            : Stream.of(commit.snapshots().get(0).summary());
    return signed
        .flatMap(entries -> entries.entrySet().stream())
        .filter(
            entry ->
                entry.getKey().equals(Signature.OPERATION_ID)
                    || entry.getKey().startsWith("carbon.change."))
        .map(
            entry ->
                entry.getKey().equals(Signature.OPERATION_ID)
                    ? entry.getValue()
                    : entry.getKey().substring("carbon.change.".length()))
        .map(id -> world.operations.entries.get(UUID.fromString(id)))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow(() -> new Violation(SIGNED, "A commit landed without an entry's id"));
  }

  private void checkOutcome(Operation op) {
    require(
        op.outcome() == Outcome.OPEN || op.committed() == landedOperations.contains(op.id()),
        TRUTH,
        "has the wrong outcome",
        op);
    if (op.isTransaction() && !op.open()) {
      world.staging.statementsOf(op.id()).forEach(this::checkOutcome);
    }
    require(
        op.open() || op.action().commitsToTable() || world.index.stagedBy(op.id()).isEmpty(),
        NOTHING_HALF_MADE,
        "is closed, and has a staged table",
        op);
  }

  private static void require(
      boolean holds, Violation.Promise promise, String broken, Object subject) {
    if (!holds) {
      throw new Violation(promise, "This " + broken + ": " + subject);
    }
  }
}
