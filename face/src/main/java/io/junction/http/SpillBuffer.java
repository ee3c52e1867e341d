package io.junction.http;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bytes on their way from or to a client. All but a few go to a temporary file, so that slow
 * clients cannot fill the heap. The file has no name once it is open, and dies with the process.
 */
public final class SpillBuffer extends OutputStream {
  private static final Logger LOG = LoggerFactory.getLogger(SpillBuffer.class);
  static final int MAX_IN_MEMORY = 32 << 10;

  private final ByteBudget budget;
  private final ByteArrayOutputStream memory = new ByteArrayOutputStream();
  private @Nullable FileChannel file;
  private long size;
  private boolean closed;

  SpillBuffer(ByteBudget budget) {
    this.budget = budget;
  }

  /** For a server that bounds the number and the size of its buffers itself. */
  public static SpillBuffer outsideShares() {
    return new SpillBuffer(new ByteBudget(Long.MAX_VALUE));
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
    if (closed) {
      throw new IOException("The request has ended");
    }
    if (memory.size() + length <= MAX_IN_MEMORY) {
      memory.write(bytes, offset, length);
    } else {
      if (file == null) {
        file =
            FileChannel.open(
                Files.createTempFile("junction-http-", null), READ, WRITE, DELETE_ON_CLOSE);
      }
      spill(file).write(bytes, offset, length);
    }
    size += length;
    budget.add(length);
  }

  public synchronized long size() {
    return size;
  }

  /** All that was written, as often as need be. Nothing may be written afterwards. */
  public synchronized InputStream read() throws IOException {
    if (file == null) {
      return new ByteArrayInputStream(memory.toByteArray());
    }
    spill(file);
    return new FileBytes(file);
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    budget.add(-size);
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      LOG.warn("A temporary file was not closed", e);
    }
  }

  /** Has its own position in the file, and leaves it open. */
  private static final class FileBytes extends InputStream {
    private final FileChannel file;
    private long position;

    FileBytes(FileChannel file) {
      this.file = file;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int count = length == 0 ? 0 : file.read(ByteBuffer.wrap(bytes, offset, length), position);
      position += Math.max(count, 0);
      return count;
    }

    /** Reads nothing, so that a Parquet file can be read from any place. */
    @Override
    public long skip(long wanted) throws IOException {
      long count = Math.max(0, Math.min(wanted, file.size() - position));
      position += count;
      return count;
    }
  }

  private OutputStream spill(FileChannel to) throws IOException {
    OutputStream out = Channels.newOutputStream(to);
    memory.writeTo(out);
    memory.reset();
    return out;
  }
}
