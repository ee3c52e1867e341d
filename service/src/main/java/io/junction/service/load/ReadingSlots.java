package io.junction.service.load;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IOSupplier;

/** Bounds how many files a worker reads at a time. */
final class ReadingSlots {
  private static final long SMALL_FILE_BYTES = 1 << 20;
  private static final Duration MIN_WAIT = Duration.ofSeconds(20);

  /** A large file waits longer for its turn, since it is dear to send again. */
  private static final long BYTES_PER_SECOND_OF_WAIT = 4 << 20;

  /** A file takes up to a fifth of the default heap, whatever its size. */
  private final Semaphore largeFiles = new Semaphore(3, true);

  /** These never wait behind a large one. */
  private final Semaphore smallFiles = new Semaphore(4, true);

  <T> T holding(SourceFile file, IOSupplier<T> reading) throws IOException {
    Semaphore slots = file.maxUnpackedBytes() > SMALL_FILE_BYTES ? largeFiles : smallFiles;
    await(slots, 1, file.file());
    try {
      return reading.get();
    } finally {
      slots.release();
    }
  }

  static void await(Semaphore shared, int permits, ReceivedFile file) {
    long seconds = MIN_WAIT.toSeconds() + file.bytes() / BYTES_PER_SECOND_OF_WAIT;
    try {
      if (!shared.tryAcquire(permits, seconds, TimeUnit.SECONDS)) {
        throw new JunctionException(
            ErrorCode.BUSY,
            "The worker is reading other files. Wait a moment, then send the request again.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new JunctionException(
          ErrorCode.UNAVAILABLE, "The worker is stopping. Send the request again.", e);
    }
  }
}
