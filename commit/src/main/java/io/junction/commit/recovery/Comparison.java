package io.junction.commit.recovery;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.junction.ledger.operation.Intent;
import io.junction.ledger.recovery.Comparisons;
import io.junction.ledger.recovery.Seal;
import io.junction.ledger.recovery.SealedWrite;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which of the commits in one workspace's lake have landed without the ledger knowing.
 * After a mere restart it finds only commits that are past the fence, whose landing is always safe.
 */
final class Comparison {
  private static final Logger LOG = LoggerFactory.getLogger(Comparison.class);

  private final Comparisons ledger;
  private final Seals seals;
  private final Map<UUID, LakeTable> tables = new HashMap<>();
  private final Set<UUID> indexed;
  private final List<SealedSignature> removed;
  private final Set<UUID> leftOut;
  private final Set<UUID> held = new HashSet<>();
  private final Set<UUID> withFalseSeals = new HashSet<>();

  /**
   * Changes nothing.
   *
   * @param indexed the tables that the index has
   * @param removed the seals of snapshots that were removed after the backup
   * @param unreadable the tables that could not be read
   */
  Comparison(
      Comparisons ledger,
      Seals seals,
      List<LakeTable> found,
      Set<UUID> indexed,
      List<SealedSignature> removed,
      Set<UUID> unreadable) {
    this.ledger = ledger;
    this.seals = seals;
    this.indexed = indexed;
    this.removed = removed;
    this.leftOut = new HashSet<>(unreadable);
    found.forEach(table -> tables.put(table.id(), vouchedFor(table)));
  }

  /** The writes to enter, oldest first. Afterwards each table's head is its last landed commit. */
  List<SealedWrite> decide() {
    while (true) {
      List<SealedWrite> landed = new ArrayList<>();
      boolean settled = true;
      for (SealedWrite write : uncommitted()) {
        if (hasLanded(write)) {
          landed.add(write);
        } else if (setAside(write)) {
          settled = false;
          break;
        }
      }
      if (settled) {
        return landed;
      }
    }
  }

  /** The tables whose pointers must move. */
  List<LakeTable> ahead(List<SealedWrite> landed) {
    Set<UUID> entering = new HashSet<>(indexed);
    landed.forEach(write -> tablesOf(write).forEach(entering::add));
    return tables.values().stream()
        .filter(table -> table.isAhead() && entering.contains(table.id()))
        .toList();
  }

  /** The tables that have changed in ways that no entry will show. */
  Set<UUID> held() {
    Set<UUID> all = new HashSet<>(held);
    removed.forEach(seal -> all.add(seal.datasetId()));
    tables.values().stream().filter(this::hasUnknownMark).forEach(table -> all.add(table.id()));
    return all;
  }

  Set<UUID> leftOut() {
    return leftOut;
  }

  /** A file of another writer may be from a commit that failed, and name files that are gone. */
  private LakeTable vouchedFor(LakeTable first) {
    LakeTable table = first;
    for (; table.isAhead() && !isOurs(table); table = table.next()) {
      LOG.warn(
          "{} is newer than its table, and is ignored: no seal shows that it was committed",
          table.head().orElseThrow().metadataFileLocation());
      held.add(table.id());
    }
    return table;
  }

  private boolean isOurs(LakeTable table) {
    TableMetadata current = table.current();
    if (current != null
        && table.head().orElseThrow().lastSequenceNumber() <= current.lastSequenceNumber()) {
      return hasUnknownMark(table);
    }
    Long newest = table.newestSnapshot().map(Snapshot::snapshotId).orElse(null);
    return table
        .signatures()
        .filter(found -> !table.wentOnAfter(found.operationId()))
        .flatMap(found -> seals.open(found).map(seal -> partOf(found, seal)).stream())
        .anyMatch(part -> Objects.equals(part.intent().snapshotId(), newest));
  }

  private boolean hasUnknownMark(LakeTable table) {
    Set<UUID> marks = table.marks().collect(toSet());
    return !marks.isEmpty() && !ledger.entered(marks).containsAll(marks);
  }

  private List<SealedWrite> uncommitted() {
    Map<UUID, List<SealedSignature>> byOperation =
        Stream.concat(tables.values().stream().flatMap(LakeTable::signatures), removed.stream())
            .distinct()
            .collect(groupingBy(SealedSignature::operationId));
    byOperation.keySet().removeAll(ledger.committed(byOperation.keySet()));
    return byOperation.values().stream()
        .flatMap(signatures -> open(signatures).stream())
        .sorted(Comparator.comparing(SealedWrite::at))
        .toList();
  }

  /** A table that an earlier try of the operation made, and gave up, is no part of it. */
  private Optional<SealedWrite> open(List<SealedSignature> signatures) {
    Map<UUID, SealedWrite.Part> parts = new HashMap<>();
    SealedWrite last = null;
    for (SealedSignature found : signatures) {
      Seal seal = seals.open(found).orElse(null);
      if (seal == null) {
        if (withFalseSeals.add(found.datasetId())) {
          LOG.warn(
              "Table {} has seals that this ledger did not make. They are ignored",
              found.datasetId());
        }
        continue;
      }
      SealedWrite.Part part = partOf(found, seal);
      parts.put(found.datasetId(), part);
      Instant at =
          seal.creates() != null
              ? seal.creates().at()
              : Instant.ofEpochMilli(found.timestampMillis());
      if (last == null || at.isAfter(last.at())) {
        last = new SealedWrite(found.operationId(), found.principal(), at, List.of(part));
      }
    }
    if (last == null || last.seal().tables().isEmpty()) {
      return Optional.ofNullable(last);
    }
    List<SealedWrite.Part> all =
        last.seal().tables().stream().flatMap(id -> Stream.ofNullable(parts.get(id))).toList();
    return Optional.of(new SealedWrite(last.id(), last.principal(), last.at(), all));
  }

  private SealedWrite.Part partOf(SealedSignature found, Seal seal) {
    List<Long> ids =
        Stream.concat(seal.snapshots().stream(), Stream.ofNullable(found.snapshotId())).toList();
    Intent intent =
        new Intent(
            found.datasetId(),
            ids.isEmpty() ? null : ids.get(ids.size() - 1),
            ids.subList(0, Math.max(0, ids.size() - 1)),
            seal.rows());
    return new SealedWrite.Part(
        intent,
        seal,
        table(found.datasetId())
            .flatMap(LakeTable::head)
            .map(TableMetadata::location)
            .orElse(null));
  }

  /**
   * A last commit that no catalog shows may be a part of a change set that a dying worker left. A
   * new table may be one that its operation gave up.
   */
  private boolean hasLanded(SealedWrite write) {
    if (write.parts().stream().anyMatch(part -> isCertain(write, part))) {
      return true;
    }
    Seal.Creation creation = write.seal().creates();
    return write.seal().tables().stream().allMatch(id -> shows(id, write))
        && !(creation != null
            && write.onlyCreates()
            && ledger.gaveUp(write.id(), creation.round()));
  }

  private boolean isCertain(SealedWrite write, SealedWrite.Part part) {
    return table(part.intent().datasetId())
        .map(
            table ->
                table.wentOnAfter(write.id())
                    || (!table.isAhead() && part.seal().creates() == null))
        .orElse(true);
  }

  /** A table that was purged since has no say. */
  private boolean shows(UUID id, SealedWrite write) {
    Optional<LakeTable> table = table(id);
    return tablesOf(write).anyMatch(id::equals)
        || table.stream().flatMap(LakeTable::marks).anyMatch(write.id()::equals)
        || table.filter(gone -> gone.pointer() != null && gone.head().isEmpty()).isPresent();
  }

  /** Takes a write that has not landed off the tables' heads. False if it is on none. */
  private boolean setAside(SealedWrite write) {
    if (write.seal().tables().stream().anyMatch(leftOut::contains)) {
      // It may have landed after all, so nothing may be built on the state before it.
      tablesOf(write).forEach(leftOut::add);
    }
    List<LakeTable> ahead =
        tablesOf(write).flatMap(id -> table(id).stream()).filter(LakeTable::isAhead).toList();
    ahead.forEach(table -> tables.put(table.id(), vouchedFor(table.next())));
    return !ahead.isEmpty();
  }

  private Optional<LakeTable> table(UUID id) {
    return Optional.ofNullable(tables.get(id));
  }

  static Stream<UUID> tablesOf(SealedWrite write) {
    return write.parts().stream().map(part -> part.intent().datasetId());
  }
}
