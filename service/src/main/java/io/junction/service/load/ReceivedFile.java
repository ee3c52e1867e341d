package io.junction.service.load;

import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.function.IOSupplier;

/**
 * An upload on this worker, for as long as its request lasts.
 *
 * @param content opens it at its start, as often as need be
 */
public record ReceivedFile(IOSupplier<InputStream> content, long bytes) {
  /** Opens it at a position. */
  InputStream from(long position) throws IOException {
    InputStream in = content.get();
    in.skipNBytes(position);
    return in;
  }

  /** So many of its bytes, or fewer if it ends before. */
  byte[] read(long position, int length) throws IOException {
    try (InputStream in = from(position)) {
      return in.readNBytes(length);
    }
  }
}
