package io.junction.commit.changes;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.ContentFile;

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

  private final boolean brief;
  private long bytesRead;

  private ReadBudget(boolean brief) {
    this.brief = brief;
  }

  /** Reads any amount, and waits for memory. An interrupt stops it. */
  public static ReadBudget full() {
    return new ReadBudget(false);
  }

  /** For a request's thread: it throws {@link Spent} rather than read much or wait. */
  public static ReadBudget brief() {
    return new ReadBudget(true);
  }

  void spend(ContentFile<?> file) {
    bytesRead +=
        BYTES_PER_FILE + Math.max(file.fileSizeInBytes(), BYTES_PER_ROW * file.recordCount());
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
