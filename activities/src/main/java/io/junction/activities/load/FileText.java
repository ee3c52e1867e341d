package io.junction.activities.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** A file's characters, with a bound on those of one row so that no file fills the heap. */
final class FileText extends Reader {
  private static final int LONGEST_ROW = 2_000_000;

  /** More than a parser reads ahead. */
  private static final int SLACK = 1 << 16;

  private final Reader in;
  private long line = 1;
  private long inRow;

  FileText(Path file, Charset charset) throws IOException {
    in = open(file, charset, CodingErrorAction.REPORT);
  }

  static Charset charset(@Nullable String name) {
    try {
      return name == null ? UTF_8 : Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "\"encoding\" is the name of a charset, such as windows-1252.",
          e);
    }
  }

  /** The start of the file, whatever its bytes are. */
  static String head(Path file, Charset charset) throws IOException {
    try (Reader text = open(file, charset, CodingErrorAction.REPLACE)) {
      char[] head = new char[1 << 18];
      return new String(head, 0, IOUtils.read(text, head));
    }
  }

  /** The refusal of a file that did not decode. The decoder runs ahead, so this finds the line. */
  static JunctionException undecodable(Path file, Charset charset) throws IOException {
    try (LineNumberReader text =
        new LineNumberReader(open(file, charset, CodingErrorAction.REPLACE))) {
      int c;
      do {
        c = text.read();
      } while (c >= 0 && c != 0xFFFD);
      return BadValue.at(
          text.getLineNumber() + 1L,
          "the file is not text in "
              + charset
              + ". Save it as CSV in UTF-8, or name its charset with an option such as encoding=windows-1252.");
    }
  }

  void startRow(long onLine) {
    line = onLine;
    inRow = 0;
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    if (inRow > LONGEST_ROW + SLACK) {
      throw BadValue.at(
          line, "the row is over 2 million characters long. Is a closing quote missing?");
    }
    int count = in.read(buffer, offset, length);
    inRow += Math.max(count, 0);
    return count;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private static Reader open(Path file, Charset charset, CodingErrorAction onError)
      throws IOException {
    BOMInputStream bytes =
        BOMInputStream.builder()
            .setPath(file)
            .setByteOrderMarks(
                ByteOrderMark.UTF_8,
                ByteOrderMark.UTF_16LE,
                ByteOrderMark.UTF_16BE,
                ByteOrderMark.UTF_32LE,
                ByteOrderMark.UTF_32BE)
            .get();
    Charset actual = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : charset;
    return new InputStreamReader(
        bytes, actual.newDecoder().onMalformedInput(onError).onUnmappableCharacter(onError));
  }
}
