package io.junction.contract;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.input.BOMInputStream;

/**
 * Where users' bytes become text. Reading throws a {@link CharacterCodingException} at bytes that
 * are not text in the charset, and replaces nothing.
 */
public final class Decoding {
  private Decoding() {}

  public static InputStreamReader text(InputStream bytes, Charset charset) {
    return new InputStreamReader(bytes, charset.newDecoder());
  }

  /** A file may state its own charset with a byte-order mark, which is not part of its text. */
  public static InputStreamReader file(InputStream bytes, Charset charset) throws IOException {
    BOMInputStream marked =
        BOMInputStream.builder()
            .setInputStream(bytes)
            .setByteOrderMarks(
                ByteOrderMark.UTF_8,
                ByteOrderMark.UTF_16LE,
                ByteOrderMark.UTF_16BE,
                ByteOrderMark.UTF_32LE,
                ByteOrderMark.UTF_32BE)
            .get();
    return text(marked, Charsets.toCharset(marked.getBOMCharsetName(), charset));
  }
}
