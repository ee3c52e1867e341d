package io.junction.commit.changes;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;

/** Some rows of a table, by their positions in its data files. It takes a bit for each row. */
public final class RowSet {
  /** The most rows that the files of one set may hold. */
  public static final long MAX_ROWS = 100_000_000;

  public static final RowSet NONE = new RowSet(Map.of());

  /** Some rows of one file. */
  public record Part(FileScanTask task, BitSet positions) {
    public FileIdentity identity() {
      return FileIdentity.of(task.file().location());
    }

    Part without(BitSet others) {
      BitSet rest = (BitSet) positions.clone();
      rest.andNot(others);
      return new Part(task, rest);
    }
  }

  private final Map<FileIdentity, Part> parts;

  private RowSet(Map<FileIdentity, Part> parts) {
    this.parts = parts;
  }

  /** Takes at most one part for each file. */
  public static RowSet of(Stream<Part> parts) {
    Map<FileIdentity, Part> byFile = new LinkedHashMap<>();
    long stored = 0;
    for (Iterator<Part> each = parts.filter(p -> !p.positions().isEmpty()).iterator();
        each.hasNext(); ) {
      Part part = each.next();
      stored += part.task().file().recordCount();
      if (stored > MAX_ROWS) {
        throw new JunctionException(
            ErrorCode.TOO_LARGE,
            "The files to compare hold over 100 million rows. Use SQL, and read the old rows with VERSION AS OF.");
      }
      byFile.put(part.identity(), part);
    }
    return new RowSet(byFile);
  }

  public List<Part> parts() {
    return List.copyOf(parts.values());
  }

  public long size() {
    return parts.values().stream().mapToLong(part -> part.positions().cardinality()).sum();
  }

  public boolean isEmpty() {
    return parts.isEmpty();
  }

  public RowSet only(Predicate<Part> wanted) {
    return of(parts.values().stream().filter(wanted));
  }

  public RowSet minus(RowSet other) {
    return of(
        parts.values().stream()
            .map(
                part -> {
                  Part same = other.parts.get(part.identity());
                  return same == null ? part : part.without(same.positions());
                }));
  }

  /** With the other's rows of the files of which this has none. */
  public RowSet plusFilesOf(RowSet other) {
    return of(
        Stream.concat(
            parts.values().stream(),
            other.parts.values().stream().filter(part -> !parts.containsKey(part.identity()))));
  }
}
