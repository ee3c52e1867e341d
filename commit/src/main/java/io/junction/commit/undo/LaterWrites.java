package io.junction.commit.undo;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.junction.commit.RowCounts;
import io.junction.commit.Signature;
import io.junction.commit.changes.DefinitionChange;
import io.junction.commit.past.Past;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots of main after a write.
 *
 * @param all oldest first, without the older of very many appends
 * @param inEffect those that do not cancel out, as a write and its undo do when both came later
 */
record LaterWrites(List<Snapshot> all, Set<Snapshot> inEffect) {
  private static final int MAX_NAMED = 10;

  /** Older appends would tell nothing that the newer ones do not, and there may be millions. */
  private static final int MAX_APPENDS = 5_000;

  /** Each takes a few KiB of the heap. */
  private static final int MAX_HELD = 50_000;

  /**
   * Empty if the snapshot is not on main, or later ones have expired.
   *
   * @param snapshotId null for the table before its first
   * @param undos the undos that have landed on the table, each with the operation that it reverses
   */
  static Optional<LaterWrites> than(Past table, @Nullable Long snapshotId, Map<UUID, UUID> undos) {
    AtomicInteger appends = new AtomicInteger();
    return than(
        table,
        snapshotId,
        undos,
        snapshot ->
            !Reversal.isPlainAppend(snapshot)
                || RowCounts.recordedIn(snapshot) == null
                || appends.incrementAndGet() <= MAX_APPENDS);
  }

  /** The same with only those wanted, besides changes of the definition, undos and their writes. */
  static Optional<LaterWrites> than(
      Past table, @Nullable Long snapshotId, Map<UUID, UUID> undos, Predicate<Snapshot> wanted) {
    Set<String> paired =
        Stream.concat(undos.keySet().stream(), undos.values().stream())
            .map(UUID::toString)
            .collect(toSet());
    List<Snapshot> later = new ArrayList<>();
    boolean whole =
        table.eachAfter(
            snapshotId,
            snapshot -> {
              if (DefinitionChange.of(snapshot).isPresent()
                  || Signature.operationOf(snapshot).filter(paired::contains).isPresent()
                  || wanted.test(snapshot)) {
                later.add(snapshot);
              }
              if (later.size() > MAX_HELD) {
                throw new JunctionException(
                    ErrorCode.TOO_LARGE,
                    "More than %s later writes would have to be checked. Restore the table, or use SQL, and read the old rows with VERSION AS OF."
                        .formatted(MAX_HELD));
              }
            });
    if (!whole) {
      return Optional.empty();
    }
    Set<Snapshot> inEffect = inEffect(later, undos);
    Collections.reverse(later);
    return Optional.of(new LaterWrites(later, inEffect));
  }

  /** Those in effect that meet the condition, oldest first. */
  List<Snapshot> where(Predicate<Snapshot> condition) {
    return all.stream().filter(inEffect::contains).filter(condition).toList();
  }

  /** Refuses the undo if there are such snapshots. */
  static void refuse(List<Snapshot> inTheWay, String because) {
    if (!inTheWay.isEmpty()) {
      throw conflict(inTheWay, because);
    }
  }

  /** Takes those in the way oldest first, as far as they are known. */
  static JunctionException conflict(List<Snapshot> inTheWay, String because) {
    return new JunctionException(
        ErrorCode.UNDO_CONFLICT,
        inTheWay.isEmpty()
            ? because + ". Make the change with SQL."
            : "%s. In the way, newest first: %s. Undo them first, or make the change with SQL."
                .formatted(because, names(inTheWay)));
  }

  /** Takes snapshots oldest first, and names their operations newest first. */
  static String names(List<Snapshot> snapshots) {
    List<String> names =
        snapshots.stream()
            .map(s -> Signature.operationOf(s).orElse("unsigned snapshot " + s.snapshotId()))
            .distinct()
            .collect(Collectors.toCollection(ArrayList::new));
    Collections.reverse(names);
    return names.stream().limit(MAX_NAMED).collect(joining(", "))
        + (names.size() > MAX_NAMED ? " and " + (names.size() - MAX_NAMED) + " more" : "");
  }

  private static Set<Snapshot> inEffect(List<Snapshot> newestFirst, Map<UUID, UUID> undos) {
    Set<String> standing =
        newestFirst.stream().flatMap(s -> Signature.operationOf(s).stream()).collect(toSet());
    Map<String, String> reverses = new HashMap<>();
    undos.forEach((undo, write) -> reverses.put(undo.toString(), write.toString()));
    for (Snapshot snapshot : newestFirst) {
      String id = Signature.operationOf(snapshot).orElse("");
      if (standing.contains(id) && standing.remove(reverses.get(id))) {
        standing.remove(id);
      }
    }
    return newestFirst.stream()
        .filter(s -> Signature.operationOf(s).map(standing::contains).orElse(true))
        .collect(toSet());
  }
}
