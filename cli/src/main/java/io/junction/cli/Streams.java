package io.junction.cli;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Reads input that may be a pipe, and may never end. */
final class Streams {
  private Streams() {}

  /**
   * Copies all of it, or a little more than the limit. It uses plain reads: on Java 21 a file's
   * readNBytes seeks, which a pipe refuses, and FileChannel.transferFrom takes a failed read for
   * the end of the input.
   */
  static void copyUntilOver(long limit, InputStream in, OutputStream out) throws IOException {
    byte[] buffer = new byte[1 << 16];
    long copied = 0;
    while (copied <= limit) {
      int read = in.read(buffer);
      if (read < 0) {
        return;
      }
      out.write(buffer, 0, read);
      copied += read;
    }
  }
}
