package io.junction.service.result;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.OutputStream;

/** A file of rows that is made a few MiB at a time, as its reader asks for them. */
public interface Parts extends AutoCloseable {
  boolean hasMore();

  /** Writes the next part, which may be empty. Throws if the rows may no longer be read. */
  void writeNext(OutputStream part);

  @Override
  void close();

  static JunctionException notBuffered(IOException cause) {
    return new JunctionException(
        ErrorCode.UNAVAILABLE,
        "The caller has left, or the worker could not buffer the rows.",
        cause);
  }
}
