package io.junction.commit.changes;

import com.google.common.math.LongMath;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;

/** Bounds what the reading of rows takes of a worker. All readers share half of its heap. */
public final class ReadBudget {
  /** A brief budget is used up. */
  public static final class Spent extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private static final long MIB = 1 << 20;
  private static final int SHARED_MIB =
      (int) Math.min(Runtime.getRuntime().maxMemory() / 2 / MIB, 1 << 20);
  private static final Semaphore SHARED = new Semaphore(SHARED_MIB, true);

  /** For a writer's row group, or the keys of a comparison. */
  private static final long WORKING_BYTES = 24 * MIB;

  private static final long BRIEF_BYTES = 8 * MIB;
  private static final long BYTES_PER_ROW = 32;
  private static final long BYTES_PER_FILE = 64 << 10;

  /** About what a listed file takes of the heap: its name, its entry, and a column's statistics. */
  private static final long BYTES_PER_NAME = 160;

  private static final long BYTES_PER_ENTRY = 768;
  private static final long BYTES_PER_COLUMN = 384;

  /** Counts the files that one comparison holds in memory. */
  final class Listing {
    private long bytes;

    void addName() {
      grow(BYTES_PER_NAME);
    }

    void add(DataFile file) {
      int columns = file.valueCounts() == null ? 0 : file.valueCounts().size();
      grow(BYTES_PER_ENTRY + BYTES_PER_COLUMN * columns);
    }

    private void grow(long more) {
      bytes += more;
      if (bytes > maxListedBytes) {
        throw brief
            ? new Spent()
            : new JunctionException(
                ErrorCode.TOO_LARGE,
                "There are too many files to compare in %s MiB, half of the worker's heap. Give the worker more, or use SQL, and read the old rows with VERSION AS OF."
                    .formatted(maxListedBytes / MIB));
      }
    }
  }

  private final boolean brief;
  private final long maxListedBytes;
  private final boolean readsRows;
  private long bytesRead;

  ReadBudget(boolean brief, long maxListedBytes) {
    this(brief, maxListedBytes, true);
  }

  private ReadBudget(boolean brief, long maxListedBytes, boolean readsRows) {
    this.readsRows = readsRows;
    this.maxListedBytes = maxListedBytes;
    this.brief = brief;
  }

  /** Reads any amount, and waits for memory. An interrupt stops it. */
  public static ReadBudget full() {
    return new ReadBudget(false, SHARED_MIB * MIB);
  }

  /** For a request's thread: it throws {@link Spent} rather than read much or wait. */
  public static ReadBudget brief() {
    return new ReadBudget(true, BRIEF_BYTES);
  }

  /** A brief one that is spent as soon as a data file or an equality delete would be read. */
  public static ReadBudget forPositions() {
    return new ReadBudget(true, BRIEF_BYTES, false);
  }

  Listing listing() {
    return new Listing();
  }

  void spend(ContentFile<?> file) {
    spend(BYTES_PER_FILE);
    spend(
        Math.max(
            file.fileSizeInBytes(), LongMath.saturatedMultiply(BYTES_PER_ROW, file.recordCount())));
  }

  void spendOnRows(DataFile file) {
    if (!readsRows) {
      throw new Spent();
    }
    spend(file);
  }

  /** For a row beyond those that its file was said to have. */
  void spendOnRow() {
    spend(BYTES_PER_ROW);
  }

  void spend(ManifestFile manifest) {
    spend(manifest.length());
  }

  /** For a bit for each of its rows. */
  void spendOnPositions(DataFile file) {
    spend(file.recordCount() / Byte.SIZE);
  }

  /** For a look at the files that one snapshot added and removed. */
  public void spendOnSnapshot() {
    spend(BYTES_PER_FILE);
  }

  private void spend(long bytes) {
    stopIfInterrupted();
    // The sizes are another engine's word.
    bytesRead = LongMath.saturatedAdd(bytesRead, Math.max(0, bytes));
    if (brief && bytesRead > BRIEF_BYTES) {
      throw new Spent();
    }
  }

  /** Runs work that holds about this much besides its working memory. Calls must not nest. */
  void withMemory(long bytes, IORunnable work) {
    long needed = (bytes + WORKING_BYTES) / MIB;
    if (needed > SHARED_MIB) {
      throw tooLarge();
    }
    acquire((int) needed);
    try {
      Uncheck.run(work);
    } catch (OutOfMemoryError e) {
      // No footer tells the size of the largest row.
      throw tooLarge();
    } finally {
      SHARED.release((int) needed);
    }
  }

  static void stopIfInterrupted() {
    if (Thread.interrupted()) {
      throw new CancellationException();
    }
  }

  private void acquire(int permits) {
    try {
      if (!brief) {
        SHARED.acquire(permits);
      } else if (!SHARED.tryAcquire(permits)) {
        throw new Spent();
      }
    } catch (InterruptedException e) {
      throw new CancellationException();
    }
  }

  private static JunctionException tooLarge() {
    return new JunctionException(
        ErrorCode.TOO_LARGE,
        "A file's rows, row groups or deletes are too large to read in %s MiB, half of the worker's heap. Use SQL, and read the old rows with VERSION AS OF."
            .formatted(SHARED_MIB));
  }
}
