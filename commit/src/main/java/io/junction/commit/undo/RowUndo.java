package io.junction.commit.undo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.junction.commit.RowCounts;
import io.junction.commit.changes.FileDiff;
import io.junction.commit.changes.FileIdentity;
import io.junction.commit.changes.RowDiff;
import io.junction.commit.changes.RowReader;
import io.junction.commit.changes.RowSet;
import io.junction.commit.changes.Span;
import io.junction.commit.changes.Unmatched;
import io.junction.contract.AffectedRows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * Takes back a write whose files have been changed since. Its rows are followed through each later
 * write, so that an equal row cannot stand in for one that has changed.
 */
final class RowUndo {
  private static final int MIN_RUN = 6;
  private static final int MAX_RUN = 128;
  private static final int MAX_APPENDED_IN_RUN = 1_000;

  private final RowReader reader;
  private final Table table;
  private final Schema columns;
  private final RowDiff write;

  /** The files that hold the write's rows, or have held them. */
  private final Set<FileIdentity> holders;

  private final List<Snapshot> changed = new ArrayList<>();
  private final List<Snapshot> unclear = new ArrayList<>();

  RowUndo(RowReader reader, FileDiff touched) {
    this.reader = reader;
    table = reader.table();
    columns = table.schema();
    write = RowDiff.of(reader, columns, touched);
    holders =
        write.written().parts().stream()
            .map(RowSet.Part::identity)
            .collect(Collectors.toCollection(HashSet::new));
  }

  /**
   * Whether a later snapshot may have brought back, in any file, rows that the write removed. An
   * undo returns the rows that its own write removed, and only a reversal removes those again.
   */
  static boolean mayRevive(Snapshot later, Span write) {
    return Reversal.noted(later, Reversal.RESTORED) != null
        || (Reversal.made(later) && write.snapshots().stream().anyMatch(Reversal::made));
  }

  /** The rows that the undo changes, with an update as one of each. */
  AffectedRows counted() {
    return new AffectedRows(write.overwritten().size(), 0, write.written().size());
  }

  Reversal.Files plan(Span span, LaterWrites later) {
    refuseConflicts(span, later);
    Map<FileIdentity, FileScanTask> present =
        FileDiff.files(reader, table.currentSnapshot().snapshotId(), holders::contains);
    RowSet live = RowSet.of(present.values().stream().map(reader::live));
    Unmatched byId = Unmatched.withIds(reader, columns, write.written(), live);
    Unmatched rest = Unmatched.of(reader, columns, byId.first(), byId.second());
    if (!rest.first().isEmpty()) {
      throw LaterWrites.conflict(List.of(), "Some of its rows are no longer in the table");
    }
    present
        .keySet()
        .retainAll(
            live.minus(rest.second()).parts().stream().map(RowSet.Part::identity).collect(toSet()));
    return new Reversal.Files(
        present,
        List.of(),
        rest.second().only(part -> present.containsKey(part.identity())),
        write.overwritten());
  }

  private void refuseConflicts(Span span, LaterWrites later) {
    Set<FileIdentity> emptied =
        write.overwritten().parts().stream().map(RowSet.Part::identity).collect(toSet());
    // Writes to its files that follow one another, with nothing but small appends between them.
    List<Snapshot> run = new ArrayList<>();
    for (Snapshot snapshot : later.all()) {
      boolean revives = !emptied.isEmpty() && mayRevive(snapshot, span);
      AffectedRows counted = RowCounts.recordedIn(snapshot);
      if (Reversal.isPlainAppend(snapshot) && !addsAgain(snapshot, emptied)) {
        if (counted == null || counted.inserted() > MAX_APPENDED_IN_RUN) {
          end(run);
        }
        continue;
      }
      FileChanges files = FileChanges.of(reader, snapshot);
      revives |= !Collections.disjoint(files.added(), emptied);
      boolean carries = !holders.isEmpty() && files.mayTouch(holders);
      boolean compacts = DataOperations.REPLACE.equals(snapshot.operation());
      boolean suspect = (carries || revives) && later.inEffect().contains(snapshot) && !compacts;
      if (suspect && !revives && counted != null && !Reversal.made(snapshot)) {
        run.add(snapshot);
      } else {
        end(run);
        if (suspect) {
          judge(snapshot, revives);
        }
      }
      // An undo can bring a row back in a file that has nothing to do with its last one.
      if (carries || (!holders.isEmpty() && Reversal.made(snapshot))) {
        holders.addAll(files.added());
      }
    }
    end(run);
    LaterWrites.refuse(changed, "Later writes changed the same rows");
    LaterWrites.refuse(
        unclear,
        "Later writes rewrote its files and matched more rows than they changed, so they may have changed its rows and made others equal to them");
  }

  private void end(List<Snapshot> run) {
    judge(run);
    run.clear();
  }

  /** Each rewrite of a large file takes a reading of it, so a run is first compared at its ends. */
  private void judge(List<Snapshot> run) {
    if (run.size() < MIN_RUN) {
      run.forEach(snapshot -> judge(snapshot, false));
    } else if (run.size() > MAX_RUN || !leavesOursAlone(run)) {
      judge(run.subList(0, run.size() / 2));
      judge(run.subList(run.size() / 2, run.size()));
    }
  }

  private void judge(Snapshot snapshot, boolean revives) {
    RowDiff other = between(snapshot, snapshot);
    boolean hit =
        holdsOurs(other.overwritten())
            || (revives && overlap(other.written(), write.overwritten()));
    boolean maybe = !hit && hidesChanges(snapshot, other) && holdsOurs(other.guessed());
    // A write that leaves the table's rows as they were has changed none of them.
    if ((hit || maybe) && !other.net(reader, columns).isEmpty()) {
      (hit ? changed : unclear).add(snapshot);
    }
  }

  /**
   * If as many rows are missing at the end as the writes counted, none of their changes hides
   * behind an equal row, and the missing rows are all that they changed.
   */
  private boolean leavesOursAlone(List<Snapshot> run) {
    long counted =
        run.stream()
            .map(snapshot -> requireNonNull(RowCounts.recordedIn(snapshot)))
            .mapToLong(rows -> rows.updated() + rows.deleted())
            .sum();
    RowSet missing = between(run.get(0), run.get(run.size() - 1)).overwritten();
    return missing.size() == counted && !overlap(missing, write.written());
  }

  private RowDiff between(Snapshot first, Snapshot last) {
    return RowDiff.of(reader, columns, FileDiff.of(reader, first.parentId(), last.snapshotId()));
  }

  /** Another engine can append a file that the write removed, as by a cherry-pick. */
  private boolean addsAgain(Snapshot append, Set<FileIdentity> emptied) {
    return !emptied.isEmpty()
        && RowCounts.recordedIn(append) == null
        && !Collections.disjoint(FileChanges.of(reader, append).added(), emptied);
  }

  /** {@code SET v = v + 1} on the rows 1 and 2 looks like a change of 1 to 3, but counts two. */
  private static boolean hidesChanges(Snapshot snapshot, RowDiff seen) {
    AffectedRows counted = RowCounts.recordedIn(snapshot);
    return counted != null && counted.updated() + counted.deleted() > seen.overwritten().size();
  }

  private boolean holdsOurs(RowSet rows) {
    return overlap(rows.only(part -> holders.contains(part.identity())), write.written());
  }

  private boolean overlap(RowSet some, RowSet others) {
    return Unmatched.of(reader, columns, some, others).first().size() < some.size();
  }
}
