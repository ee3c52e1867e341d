package io.junction.service.load;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** An upload as Parquet's reader takes it. It has no path. */
record ParquetInput(ReceivedFile file) implements InputFile {
  @Override
  public long getLength() {
    return file.bytes();
  }

  @Override
  public SeekableInputStream newStream() throws IOException {
    Cursor cursor = new Cursor(file.from(0));
    return new DelegatingSeekableInputStream(cursor) {
      @Override
      public long getPos() {
        return cursor.position;
      }

      @Override
      public void seek(long position) throws IOException {
        cursor.unwrap().close();
        cursor.setReference(new BufferedInputStream(file.from(position)));
        cursor.position = position;
      }
    };
  }

  private static final class Cursor extends ProxyInputStream {
    private long position;

    Cursor(InputStream start) {
      super(start);
    }

    @Override
    protected void afterRead(int count) {
      position += Math.max(count, 0);
    }
  }
}
