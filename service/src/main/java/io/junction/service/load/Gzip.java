package io.junction.service.load;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** Unpacks a gzip file each time that it is read, so it takes no more disk or memory. */
final class Gzip {
  private static final int BUFFER_BYTES = 1 << 16;

  /** The reader holds a header's name and comment in memory, however long they are. */
  private static final int MAX_BYTES_WITHOUT_OUTPUT = 4 << 20;

  private Gzip() {}

  static boolean matches(byte[] start) {
    return GzipCompressorInputStream.matches(start, start.length);
  }

  /** Reads the file once, to refuse it before any of its rows if it is damaged or too large. */
  static ReceivedFile unpacked(ReceivedFile file, SizeLimit limit) {
    long bytes = 0;
    byte[] buffer = new byte[BUFFER_BYTES];
    try (Packed packed = new Packed(file.content().get());
        InputStream in = open(packed)) {
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        packed.sinceOutput = 0;
        bytes += count;
        limit.checkUnpacked(bytes);
      }
    } catch (IOException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "The gzip file is damaged or cut short. Pack it again. Nothing was loaded.",
          e);
    }
    return new ReceivedFile(() -> open(file.content().get()), bytes);
  }

  /** Parallel packers, and files that were joined, have several parts. */
  private static InputStream open(InputStream packed) throws IOException {
    return GzipCompressorInputStream.builder()
        .setInputStream(packed)
        .setDecompressConcatenated(true)
        .get();
  }

  private static final class Packed extends ProxyInputStream {
    private long sinceOutput;

    Packed(InputStream bytes) {
      super(bytes);
    }

    @Override
    protected void afterRead(int count) throws IOException {
      sinceOutput += Math.max(count, 0);
      if (sinceOutput > MAX_BYTES_WITHOUT_OUTPUT) {
        throw new IOException("A header has no end");
      }
    }
  }
}
