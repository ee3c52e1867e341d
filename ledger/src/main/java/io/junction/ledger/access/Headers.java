package io.junction.ledger.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.Decoding;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.apache.commons.codec.DecoderException;
import org.apache.commons.codec.net.PercentCodec;
import org.apache.commons.io.IOUtils;

/** Reads a name from an HTTP header. */
public final class Headers {
  private Headers() {}

  /** Takes percent-encoded UTF-8. The server hands a header over with a character for each byte. */
  public static String decode(String header, String value) {
    try {
      byte[] bytes = new PercentCodec().decode(value.getBytes(ISO_8859_1));
      return IOUtils.toString(Decoding.text(new ByteArrayInputStream(bytes), UTF_8));
    } catch (DecoderException | IOException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "The header " + header + " must be percent-encoded UTF-8; write % as %25.",
          e);
    }
  }
}
