package io.junction.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Reads SQL from a file or a stream: UTF-8, or whichever Unicode its byte-order mark names. */
final class SqlText {
  /** The largest statement, were it all ASCII saved as UTF-32, with its mark. */
  private static final int LARGEST_INPUT = 4 * StatementRequest.LARGEST_BYTES + 4;

  private static final String MARK = Character.toString(0xFEFF);

  /** UTF-32LE's mark starts with UTF-16LE's, so it comes first. */
  private static final List<String> MARKED =
      List.of("UTF-8", "UTF-32LE", "UTF-32BE", "UTF-16LE", "UTF-16BE");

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
      Streams.copyUntilOver(LARGEST_INPUT, in, bytes);
    } catch (IOException e) {
      throw unreadable(source, e);
    }
    if (bytes.size() > LARGEST_INPUT) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "The SQL in " + source + " is over the limit of 1 MiB. Split the statement.");
    }
    return decode(bytes.toByteArray(), source);
  }

  private static String decode(byte[] bytes, String source) {
    Charset charset =
        MARKED.stream()
            .map(Charset::forName)
            .filter(c -> startsWith(bytes, MARK.getBytes(c)))
            .findFirst()
            .orElse(UTF_8);
    ByteBuffer input = ByteBuffer.wrap(bytes);
    CharBuffer output = CharBuffer.allocate(bytes.length);
    boolean failed = charset.newDecoder().decode(input, output, true).isError();
    String text = output.flip().toString();
    if (text.indexOf(0) >= 0) {
      throw JunctionException.invalid(
          "There are NUL bytes in "
              + source
              + ": it is binary, or UTF-16 without a byte-order mark. Save it as UTF-8.");
    }
    if (failed) {
      // Guessing a legacy encoding could store the wrong letters for good.
      throw JunctionException.invalid(
          String.format(
              Locale.ROOT,
              "Line %d of %s is not valid %s (byte 0x%02X). It may be in another encoding, such as Windows-1252. Save it as UTF-8.",
              (text + ".").lines().count(),
              source,
              charset,
              input.get()));
    }
    return text.startsWith(MARK) ? text.substring(1) : text;
  }

  private static boolean startsWith(byte[] bytes, byte[] prefix) {
    return bytes.length >= prefix.length
        && Arrays.equals(bytes, 0, prefix.length, prefix, 0, prefix.length);
  }

  private static JunctionException unreadable(String source, IOException e) {
    return JunctionException.invalid("Cannot read " + source + ": " + e.getMessage() + ".");
  }
}
