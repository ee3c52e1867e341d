package io.junction.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.Decoding;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;

/** Reads SQL from a file or a stream: UTF-8, or whichever Unicode its byte-order mark names. */
final class SqlText {
  /** The largest statement, were it all ASCII saved as UTF-32, with its mark. */
  private static final int MAX_INPUT_BYTES = 4 * StatementRequest.MAX_BYTES + 4;

  private SqlText() {}

  static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return read(in, file.toString());
    } catch (NoSuchFileException e) {
      throw JunctionException.invalid("There is no file " + file + ".");
    } catch (AccessDeniedException e) {
      throw JunctionException.invalid("You have no permission to read " + file + ".");
    } catch (IOException e) {
      throw unreadable(file.toString(), e);
    }
  }

  static String read(InputStream in, String source) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      // Not readNBytes: on Java 21 a file's stream seeks in it, which a pipe refuses.
      IOUtils.copyLarge(in, bytes, 0, MAX_INPUT_BYTES + 1L);
    } catch (IOException e) {
      throw unreadable(source, e);
    }
    if (bytes.size() > MAX_INPUT_BYTES) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "The SQL in " + source + " is over the limit of 1 MiB. Split the statement.");
    }
    try {
      return IOUtils.toString(Decoding.file(new ByteArrayInputStream(bytes.toByteArray()), UTF_8));
    } catch (IOException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "There are bytes in "
              + source
              + " that are not text in UTF-8, or in the encoding that a byte-order mark names. It may be in another, such as Windows-1252. Save it as UTF-8.",
          e);
    }
  }

  private static JunctionException unreadable(String source, IOException e) {
    return JunctionException.invalid("Cannot read " + source + ": " + e.getMessage() + ".");
  }
}
