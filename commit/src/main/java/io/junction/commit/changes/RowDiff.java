package io.junction.commit.changes;

import org.apache.iceberg.Schema;
import org.apache.iceberg.TableUtil;

/**
 * The rows in which two snapshots differ, without those that a rewrite only carried from one file
 * to another. A row that was deleted in place, or has another {@code _row_id}, was not carried.
 *
 * @param overwritten rows of the first snapshot that were deleted or updated
 * @param written rows of the second that were inserted or updated
 * @param guessed rows of the first that count as carried only because an equal row arrived
 * @param mayPair whether some overwritten rows may equal written ones
 */
public record RowDiff(RowSet overwritten, RowSet written, RowSet guessed, boolean mayPair) {
  /** Compares rows in these columns. */
  public static RowDiff of(RowReader reader, Schema columns, FileDiff files) {
    RowSet left = RowSet.of(files.left(reader));
    RowSet inPlace = left.only(part -> files.after().containsKey(part.identity()));
    RowSet rewritten = left.minus(inPlace);
    Unmatched changed =
        Unmatched.withIds(reader, columns, rewritten, RowSet.of(files.arrived(reader)));
    return new RowDiff(
        inPlace.plusFilesOf(changed.first()),
        changed.second(),
        rewritten.minus(changed.first()).only(part -> part.task().file().firstRowId() == null),
        !inPlace.isEmpty() || TableUtil.supportsRowLineage(reader.table()));
  }

  /** What the first snapshot has more of than the second, and the reverse, by values alone. */
  public Unmatched net(RowReader reader, Schema columns) {
    return mayPair
        ? Unmatched.of(reader, columns, overwritten, written)
        : new Unmatched(overwritten, written);
  }
}
