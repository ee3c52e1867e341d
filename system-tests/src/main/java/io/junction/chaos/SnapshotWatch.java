package io.junction.chaos;

import static java.util.stream.Collectors.toSet;

import io.junction.lab.RetainedTable;
import io.junction.lab.Violation;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * Notes each snapshot as it appears, since the tables will forget it, and finds those that go too
 * soon. It misses none as long as two looks are less than the retention apart.
 */
final class SnapshotWatch {
  private static final String OPERATION = "carbon.operation-id";

  private final Supplier<List<RetainedTable>> source;
  private final Duration retention;
  private final InstantSource clock;
  private final Map<UUID, Map<Long, Snapshot>> seen = new HashMap<>();
  private final Map<UUID, Set<Long>> retained = new HashMap<>();
  private final List<Violation> found = new CopyOnWriteArrayList<>();
  private Instant lastLook;
  private Duration longestGap = Duration.ZERO;

  SnapshotWatch(Supplier<List<RetainedTable>> source, Duration retention, InstantSource clock) {
    this.source = source;
    this.retention = retention;
    this.clock = clock;
    lastLook = clock.instant();
  }

  static @Nullable String signerOf(Snapshot snapshot) {
    return snapshot.summary().get(OPERATION);
  }

  /** The tables as they are now. */
  synchronized List<RetainedTable> look() {
    List<RetainedTable> tables = source.get();
    Instant now = clock.instant();
    tables.forEach(table -> note(table, now));
    Duration gap = Duration.between(lastLook, now);
    longestGap = gap.compareTo(longestGap) > 0 ? gap : longestGap;
    lastLook = now;
    return tables;
  }

  /** Every snapshot that the table was seen to hold. */
  synchronized Collection<Snapshot> seen(UUID table) {
    return List.copyOf(seen.getOrDefault(table, Map.of()).values());
  }

  synchronized List<Snapshot> seen() {
    return seen.values().stream().flatMap(table -> table.values().stream()).toList();
  }

  synchronized Duration longestGap() {
    return longestGap;
  }

  List<Violation> violations() {
    return List.copyOf(found);
  }

  /** Once nothing has been written for longer than the retention, only the heads may be left. */
  List<Violation> overdue() {
    return look().stream()
        .filter(table -> table.snapshots().size() > 1)
        .map(
            table ->
                new Violation(
                    Violation.Kind.KEPT_TOO_LONG,
                    table.name() + " still has " + table.snapshots().size() + " snapshots"))
        .toList();
  }

  private void note(RetainedTable table, Instant now) {
    Map<Long, Snapshot> all = seen.computeIfAbsent(table.id(), id -> new HashMap<>());
    List<Snapshot> snapshots = table.snapshots();
    snapshots.forEach(snapshot -> all.putIfAbsent(snapshot.snapshotId(), snapshot));
    Set<Long> ids = snapshots.stream().map(Snapshot::snapshotId).collect(toSet());
    Set<Long> before = Objects.requireNonNullElse(retained.put(table.id(), ids), Set.of());
    for (Snapshot gone : before.stream().filter(id -> !ids.contains(id)).map(all::get).toList()) {
      headUntil(gone, all.values())
          .filter(until -> now.isBefore(until.plus(retention)))
          .map(
              until ->
                  "snapshot %s of %s was the head until %s, and was gone by %s"
                      .formatted(gone.snapshotId(), table.name(), until, now))
          .ifPresent(detail -> found.add(new Violation(Violation.Kind.EXPIRED_EARLY, detail)));
    }
  }

  /**
   * A snapshot is made before it lands, so its parent was the head at least until then. Empty if
   * the two landed in one commit, where the parent never was the head.
   */
  private static Optional<Instant> headUntil(Snapshot parent, Collection<Snapshot> all) {
    return all.stream()
        .filter(child -> Objects.equals(child.parentId(), parent.snapshotId()))
        .filter(child -> !Objects.equals(signerOf(child), signerOf(parent)))
        .map(child -> Instant.ofEpochMilli(child.timestampMillis()))
        .findFirst();
  }
}
