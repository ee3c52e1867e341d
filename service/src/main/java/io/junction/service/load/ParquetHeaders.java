package io.junction.service.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/**
 * Reads the footer and the page headers of a file that a user sent. Parquet's own methods for that
 * take no limit on the length that a list or a page's statistics claim.
 */
final class ParquetHeaders {
  private static final int MAX_BYTES = 4 << 20;
  private static final int MAX_LIST_LENGTH = 100_000;

  /** The footer's length, and the magic word. */
  private static final int TAIL = 8;

  private ParquetHeaders() {}

  static FileMetaData footer(ReceivedFile file) throws IOException {
    byte[] tail = file.read(Math.max(0, file.bytes() - TAIL), TAIL);
    if (tail.length < TAIL || !new String(tail, 4, 4, US_ASCII).equals("PAR1")) {
      throw new IOException("The file does not end as Parquet does");
    }
    int length = BytesUtils.readIntLittleEndian(tail, 0);
    if (length < 0 || length > file.bytes() - TAIL) {
      throw new IOException("The footer is longer than the file");
    } else if (length > MAX_BYTES) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "The Parquet file's footer is over 4 MiB. Write it with fewer row groups, or split it.");
    }
    FileMetaData footer = new FileMetaData();
    try {
      footer.read(
          protocol(new ByteArrayInputStream(file.read(file.bytes() - TAIL - length, length))));
    } catch (TException e) {
      throw new IOException(e);
    }
    return footer;
  }

  static PageHeader page(InputStream in) throws IOException {
    PageHeader header = new PageHeader();
    try {
      header.read(protocol(in));
    } catch (TException e) {
      throw new IOException(e);
    }
    return header;
  }

  private static TCompactProtocol protocol(InputStream in) throws TException {
    return new TCompactProtocol(new TIOStreamTransport(in), MAX_BYTES, MAX_LIST_LENGTH);
  }
}
