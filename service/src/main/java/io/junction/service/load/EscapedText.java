package io.junction.service.load;

import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.Reader;
import java.nio.CharBuffer;

/**
 * Prepares a database's export for the CSV parser, which knows only some escapes and leaves the
 * rest in the cell for {@link Backslashes}.
 *
 * <p>An escaped backslash is doubled, so that it reaches the cell still escaped. Otherwise the text
 * {@code \\N} would come out as the NULL marker. A carriage return with no line feed after it is
 * escaped, because MySQL writes those in a value as they are.
 */
final class EscapedText extends Reader {
  private final Reader in;
  private CharBuffer ready = CharBuffer.allocate(0);
  private boolean inEscape;
  private boolean afterReturn;

  EscapedText(Reader in) {
    this.in = in;
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    while (!ready.hasRemaining()) {
      int count = in.read(buffer, offset, length);
      if (count < 0 && inEscape) {
        throw JunctionException.invalid(
            "The file ends in the middle of an escape. Double its last backslash, or use the option escape=none. Nothing was loaded.");
      } else if (count <= 0) {
        return count;
      }
      StringBuilder text = new StringBuilder(count);
      for (int i = 0; i < count; i++) {
        add(buffer[offset + i], text);
      }
      ready = CharBuffer.wrap(text);
    }
    int count = Math.min(length, ready.remaining());
    ready.get(buffer, offset, count);
    return count;
  }

  private void add(char c, StringBuilder text) {
    if (afterReturn) {
      text.append(c == '\n' ? "\r" : "\\r");
    }
    afterReturn = c == '\r' && !inEscape;
    if (c == '\\' && inEscape) {
      text.append("\\\\\\");
    } else if (!afterReturn) {
      text.append(c);
    }
    inEscape = c == '\\' && !inEscape;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
