package io.junction.service.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.Decoding;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** A file's characters, with a bound on those of one row so that no file fills the heap. */
final class FileText extends Reader {
  /** The characters at its start from which a file's format and layout are told. */
  static final int HEAD_LENGTH = 1 << 18;

  private static final int MAX_ROW_LENGTH = 2_000_000;
  private static final int BUFFER_BYTES = 1 << 16;

  /** More than a parser reads ahead. */
  private static final int SLACK = 1 << 16;

  private final InputStreamReader in;
  private long line = 1;
  private long inRow;

  FileText(ReceivedFile file, Charset charset) throws IOException {
    in = Decoding.file(new BufferedInputStream(file.content().get(), BUFFER_BYTES), charset);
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

  static String head(ReceivedFile file, Charset charset) throws IOException {
    try (FileText text = new FileText(file, charset)) {
      char[] head = new char[HEAD_LENGTH];
      return new String(head, 0, IOUtils.read(text, head));
    }
  }

  /** Reads on until it finds the character, or bytes that are not text. */
  boolean mayContain(char wanted) throws IOException {
    char[] buffer = new char[1 << 13];
    try {
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        if (String.valueOf(buffer, 0, count).indexOf(wanted) >= 0) {
          return true;
        }
      }
      return false;
    } catch (CharacterCodingException e) {
      return true;
    }
  }

  void startRow(long onLine) {
    line = onLine;
    inRow = 0;
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    if (inRow > MAX_ROW_LENGTH + SLACK) {
      throw BadValue.at(
          line, "the row is over 2 million characters long. Is a closing quote missing?");
    }
    try {
      int count = in.read(buffer, offset, length);
      inRow += Math.max(count, 0);
      return count;
    } catch (CharacterCodingException e) {
      throw undecodable(e);
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** The decoder runs a few thousand characters ahead of the rows. */
  private JunctionException undecodable(CharacterCodingException e) {
    return new JunctionException(
        ErrorCode.INVALID_REQUEST,
        "The file has bytes that are not text in %s%s. Save it as CSV in UTF-8, or name its charset with an option such as encoding=windows-1252. Nothing was loaded."
            .formatted(
                Charset.forName(in.getEncoding()), line > 1 ? ", soon after line " + line : ""),
        e);
  }
}
