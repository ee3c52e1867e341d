package io.junction.service.load;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.jspecify.annotations.Nullable;

/**
 * Hands rows to their writer on a second thread, in order, so that reading and writing a file take
 * a core each. A few rows never leave the caller's thread.
 */
final class RowPipe implements AutoCloseable {
  private static final long BATCH_BYTES = 512 << 10;

  /** How much of the heap the rows may take by which the reader is ahead. */
  private static final long MAX_PENDING_BYTES = 4 << 20;

  private static final long BYTES_PER_VALUE = 48;

  private static final ThreadFactory THREADS =
      BasicThreadFactory.builder().namingPattern("load-writer").daemon(true).build();

  private record Batch(CompletableFuture<Void> written, long bytes) {}

  /** One thread for all batches keeps the writer's dictionaries in its core's cache. */
  private final ExecutorService thread = Executors.newSingleThreadExecutor(THREADS);

  private final Consumer<Record> writer;
  private final Deque<Batch> pending = new ArrayDeque<>();
  private CompletableFuture<Void> last = CompletableFuture.allOf();
  private List<Record> rows = new ArrayList<>();
  private long bytes;
  private long pendingBytes;

  RowPipe(Consumer<Record> writer) {
    this.writer = writer;
  }

  /** Throws what the writer has thrown for an earlier row. */
  void add(Record row) {
    rows.add(row);
    bytes += weight(row);
    if (bytes < BATCH_BYTES) {
      return;
    }
    List<Record> full = rows;
    last = last.thenRunAsync(() -> full.forEach(writer), thread);
    pending.add(new Batch(last, bytes));
    pendingBytes += bytes;
    rows = new ArrayList<>(full.size());
    bytes = 0;
    while (pendingBytes > MAX_PENDING_BYTES) {
      Batch oldest = pending.remove();
      await(oldest.written());
      pendingBytes -= oldest.bytes();
    }
  }

  /** Returns once the writer has taken every row. */
  void finish() {
    await(last);
    rows.forEach(writer);
  }

  /** Returns once the writer is no longer in use, however it fared. */
  @Override
  public void close() {
    last.handle((nothing, failure) -> true).join();
    thread.shutdown();
  }

  private static void await(CompletableFuture<Void> batch) {
    try {
      batch.join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(requireNonNullElse(e.getCause(), e));
      throw e;
    }
  }

  private static long weight(@Nullable Object value) {
    long inside = 0;
    if (value instanceof String text) {
      inside = 2L * text.length();
    } else if (value instanceof Number || value == null) {
      return BYTES_PER_VALUE;
    } else if (value instanceof ByteBuffer binary) {
      inside = binary.remaining();
    } else if (value instanceof byte[] fixed) {
      inside = fixed.length;
    } else if (value instanceof GenericRecord struct) {
      for (int i = 0; i < struct.size(); i++) {
        inside += weight(struct.get(i));
      }
    } else if (value instanceof List<?> list) {
      inside = weightOfAll(list);
    } else if (value instanceof Map<?, ?> map) {
      inside = weightOfAll(map.keySet()) + weightOfAll(map.values());
    }
    return BYTES_PER_VALUE + inside;
  }

  private static long weightOfAll(Collection<?> values) {
    long sum = 0;
    for (Object value : values) {
      sum += weight(value);
    }
    return sum;
  }
}
