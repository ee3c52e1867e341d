package io.junction.commit.past;

import io.junction.commit.Commit;
import io.junction.commit.Draft;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.past.SnapshotRecords.Head;
import io.junction.ledger.past.SnapshotRecords.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * A table with every snapshot that is within reach: those of its metadata, and the trimmed ones,
 * which are loaded only when they are asked for.
 */
public final class Past {
  private static final int PAGE = 500;

  /** A snapshot holds on to its list of manifests, so only a few are kept. */
  private static final int MAX_CACHED = 16;

  private final TableMetadata metadata;
  private final FileIO io;
  private final Archive archive;
  private final Map<Long, Snapshot> cached = new HashMap<>();

  public Past(TableMetadata metadata, FileIO io, Archive archive) {
    this.metadata = metadata;
    this.io = io;
    this.archive = archive;
  }

  public TableMetadata metadata() {
    return metadata;
  }

  /** For Iceberg's scans, which find any snapshot within reach by its id. */
  public Table table() {
    return new BaseTable(new Draft(metadata, io), "table", report -> {}) {
      private static final long serialVersionUID = 1;

      @Override
      public @Nullable Snapshot snapshot(long snapshotId) {
        return find(snapshotId).orElse(null);
      }
    };
  }

  public synchronized Optional<Snapshot> find(long snapshotId) {
    Snapshot present = metadata.snapshot(snapshotId);
    if (present != null) {
      return Optional.of(present);
    } else if (cached.size() > MAX_CACHED) {
      cached.clear();
    }
    return Optional.ofNullable(
        cached.computeIfAbsent(
            snapshotId, id -> recorded(id).map(TrimmedSnapshots::parse).orElse(null)));
  }

  /** Whether a snapshot's own operation went on from it, as a transaction does. */
  public boolean isHalfway(long snapshotId) {
    return SnapshotLog.halfway(metadata).contains(snapshotId)
        || recorded(snapshotId).filter(Row::halfway).isPresent();
  }

  /**
   * Hands over the snapshots of main that came after one, newest first. False if that one is not on
   * main, or some after it are out of reach.
   *
   * @param snapshotId null for the table before its first
   */
  public boolean eachAfter(@Nullable Long snapshotId, Consumer<Snapshot> each) {
    Map<Long, Row> page = new HashMap<>();
    int pageSize = 8;
    for (Long id = Commit.headOf(metadata); !Objects.equals(id, snapshotId); ) {
      if (id == null) {
        return false;
      }
      Snapshot snapshot = metadata.snapshot(id);
      if (snapshot == null) {
        if (!page.containsKey(id)) {
          page.clear();
          archive.ancestors(id, pageSize).forEach(row -> page.put(row.snapshotId(), row));
          pageSize = Math.min(PAGE, pageSize * 2);
        }
        Row row = page.get(id);
        if (row == null) {
          return false;
        }
        snapshot = TrimmedSnapshots.parse(row);
      }
      each.accept(snapshot);
      id = snapshot.parentId();
    }
    return true;
  }

  /** The head of main at a time. Empty unless it is known for certain, and within reach. */
  public Optional<Snapshot> headAt(Instant at) {
    if (at.isBefore(Instant.EPOCH)) {
      return Optional.empty();
    }
    long millis = at.toEpochMilli();
    return SnapshotLog.heads(metadata).stream()
        .filter(head -> head.headSince() <= millis && millis < head.headUntil())
        .findFirst()
        .or(() -> archive.firstHeadBeyond(millis).filter(head -> head.headSince() <= millis))
        .flatMap(head -> find(head.snapshotId()));
  }

  /** Says why {@link #find} found nothing. */
  public String noSnapshot(Dataset table, long snapshotId) {
    return "%s has no snapshot %s: the id is wrong, or the snapshot has expired. %s"
        .formatted(table.fullName(), snapshotId, reach());
  }

  /** Says why {@link #headAt} found nothing. */
  public String noHeadAt(Dataset table, Instant at) {
    return "%s has no snapshot for %s: it had not been written to yet, or that snapshot has expired. %s"
        .formatted(table.fullName(), at, reach());
  }

  /** A sentence for whoever asked for something that is out of reach. */
  public String reach() {
    String retention =
        archive
            .retention()
            .map(time -> "The table's retention is " + inWords(time))
            .orElse("The table has no retention now");
    return Stream.concat(archive.firstHeadBeyond(0).stream(), SnapshotLog.heads(metadata).stream())
        .map(Head::headSince)
        .min(Long::compare)
        .map(Instant::ofEpochMilli)
        .map(oldest -> retention + ", and the oldest time within reach is " + oldest + ".")
        .orElse(retention + ", and nothing has been written to it.");
  }

  private Optional<Row> recorded(long snapshotId) {
    return archive.ancestors(snapshotId, 1).stream().findFirst();
  }

  private static String inWords(Duration time) {
    long seconds = time.toSeconds();
    if (seconds == 0 || seconds % 60 != 0) {
      return counted(seconds, "second");
    } else if (seconds % 3_600 != 0) {
      return counted(time.toMinutes(), "minute");
    }
    return seconds % 86_400 != 0 ? counted(time.toHours(), "hour") : counted(time.toDays(), "day");
  }

  private static String counted(long number, String unit) {
    return number + " " + unit + (number == 1 ? "" : "s");
  }
}
