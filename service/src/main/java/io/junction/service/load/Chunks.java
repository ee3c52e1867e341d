package io.junction.service.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Packs rows for Spark. A chunk is lines of UTF-8, each a JSON array of rows, each an array of
 * texts. Spark's driver holds a line as one value, where it would need a hundred bytes for each
 * row.
 */
final class Chunks {
  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final int LINE_BYTES = 1 << 16;
  private static final int CHUNK_BYTES = 4 << 20;

  /** Spark's driver holds all of it twice. */
  private static final long MAX_BYTES = 320L << 20;

  private final ObjIntConsumer<byte[]> store;
  private final ByteArrayOutputStream chunk = new ByteArrayOutputStream();
  private int lineStart;
  private int count;
  private long bytes;

  /** Gives each chunk, with its number, to the store. */
  Chunks(ObjIntConsumer<byte[]> store) {
    this.store = store;
  }

  void add(List<@Nullable String> cells) {
    int width = cells.size();
    while (width > 0 && cells.get(width - 1) == null) {
      width--;
    }
    chunk.write(chunk.size() == lineStart ? '[' : ',');
    chunk.write('[');
    for (int i = 0; i < width; i++) {
      if (i > 0) {
        chunk.write(',');
      }
      String cell = cells.get(i);
      if (cell == null) {
        chunk.writeBytes(NULL);
      } else {
        chunk.write('"');
        chunk.writeBytes(JsonStringEncoder.getInstance().quoteAsUTF8(cell));
        chunk.write('"');
      }
    }
    chunk.write(']');
    if (chunk.size() - lineStart >= LINE_BYTES) {
      endLine();
      if (chunk.size() >= CHUNK_BYTES) {
        flush();
      }
    }
  }

  /** Stores the rest, and returns the number of chunks, which is at least one. */
  int finish() {
    if (chunk.size() > lineStart) {
      endLine();
    }
    if (chunk.size() > 0 || count == 0) {
      flush();
    }
    return count;
  }

  private void endLine() {
    chunk.write(']');
    chunk.write('\n');
    lineStart = chunk.size();
  }

  private void flush() {
    bytes += chunk.size();
    if (bytes > MAX_BYTES) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "The file has so many cells that they take over %s MiB. Split it, and load the parts one by one."
              .formatted(MAX_BYTES >> 20));
    }
    store.accept(chunk.toByteArray(), count++);
    chunk.reset();
    lineStart = 0;
  }
}
