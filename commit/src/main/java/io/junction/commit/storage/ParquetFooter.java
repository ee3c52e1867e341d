package io.junction.commit.storage;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;

/** Reads what a Parquet file says about itself. */
public final class ParquetFooter {
  private static final int TAIL = 8;

  private ParquetFooter() {}

  public static FileMetaData read(SeekableInputStream in, long length) throws IOException {
    in.seek(length - TAIL);
    int footer = ByteBuffer.wrap(in.readNBytes(4)).order(ByteOrder.LITTLE_ENDIAN).getInt();
    in.seek(length - TAIL - footer);
    return Util.readFileMetaData(new BufferedInputStream(in));
  }
}
