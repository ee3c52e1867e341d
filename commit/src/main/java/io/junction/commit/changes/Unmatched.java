package io.junction.commit.changes;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.types.TypeUtil;

/**
 * The rows of two sets that are left when equal ones are paired off, one for one. Their keys go to
 * temporary files, each of which is small enough to be counted in memory.
 */
public record Unmatched(RowSet first, RowSet second) {
  private static final int KEYS_PER_FILE = 200_000;
  private static final int BUFFER_BYTES = 4096;

  /** Takes a row: its key, the number of its part among those of both sets, and its position. */
  private interface Visitor {
    void visit(RowKey key, int part, int position);
  }

  /** Pairs rows that are equal in these columns. */
  public static Unmatched of(RowReader reader, Schema columns, RowSet first, RowSet second) {
    if (first.isEmpty() || second.isEmpty()) {
      return new Unmatched(first, second);
    }
    List<RowSet.Part> parts =
        Stream.concat(first.parts().stream(), second.parts().stream()).toList();
    int firstParts = first.parts().size();
    List<RowSet.Part> left =
        parts.stream().map(part -> new RowSet.Part(part.task(), new BitSet())).toList();
    List<Bucket> buckets = new ArrayList<>();
    try {
      for (long keys = first.size() + second.size(); keys > 0; keys -= KEYS_PER_FILE) {
        buckets.add(new Bucket());
      }
      for (int i = 0; i < parts.size(); i++) {
        int part = i;
        reader.read(
            parts.get(i),
            columns,
            (row, position) -> {
              RowKey key = RowKey.of(row);
              buckets.get(Math.floorMod(key.high(), buckets.size())).add(key, part, position);
            });
      }
      for (Bucket bucket : buckets) {
        reader.budget().withMemory(0, () -> markUnpaired(bucket, firstParts, left));
      }
    } finally {
      buckets.forEach(bucket -> IOUtils.closeQuietly(bucket.file));
    }
    return new Unmatched(
        RowSet.of(left.stream().limit(firstParts)), RowSet.of(left.stream().skip(firstParts)));
  }

  /** Also asks for the same {@code _row_id}, in a table that has those. */
  public static Unmatched withIds(RowReader reader, Schema columns, RowSet first, RowSet second) {
    return of(
        reader,
        TableUtil.supportsRowLineage(reader.table())
            ? TypeUtil.join(columns, new Schema(MetadataColumns.ROW_ID))
            : columns,
        first,
        second);
  }

  public boolean isEmpty() {
    return first.isEmpty() && second.isEmpty();
  }

  private static void markUnpaired(Bucket bucket, int firstParts, List<RowSet.Part> left)
      throws IOException {
    Map<RowKey, Integer> surplus = new HashMap<>();
    bucket.each((key, part, at) -> surplus.merge(key, part < firstParts ? 1 : -1, Integer::sum));
    bucket.each(
        (key, part, at) -> {
          int side = part < firstParts ? 1 : -1;
          if (Integer.signum(surplus.getOrDefault(key, 0)) == side) {
            surplus.merge(key, -side, Integer::sum);
            left.get(part).positions().set(at);
          }
        });
  }

  /** A temporary file of keys, which goes when it is closed or the worker dies. */
  private static final class Bucket {
    private final FileChannel file =
        Uncheck.get(
            () ->
                FileChannel.open(
                    Files.createTempFile("junction-rows", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE));
    private final DataOutputStream out =
        new DataOutputStream(
            new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
    private long size;

    void add(RowKey key, int part, int position) {
      Uncheck.run(
          () -> {
            out.writeLong(key.high());
            out.writeLong(key.low());
            out.writeInt(part);
            out.writeInt(position);
          });
      size++;
    }

    void each(Visitor visitor) throws IOException {
      out.flush();
      DataInputStream in =
          new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
      for (long i = 0; i < size; i++) {
        visitor.visit(new RowKey(in.readLong(), in.readLong()), in.readInt(), in.readInt());
      }
    }
  }
}
