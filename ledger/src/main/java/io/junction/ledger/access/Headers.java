package io.junction.ledger.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;

/** Reads a name from an HTTP header. */
public final class Headers {
  private Headers() {}

  /** Takes percent-encoded UTF-8, and also raw UTF-8, which the server hands over as Latin-1. */
  public static String decode(String header, String value) {
    try {
      String raw = new String(value.getBytes(StandardCharsets.ISO_8859_1), UTF_8);
      String name = URLDecoder.decode(raw.replace("+", "%2B"), UTF_8);
      if (name.indexOf(0xFFFD) >= 0) {
        throw new IllegalArgumentException("not UTF-8");
      }
      return name;
    } catch (IllegalArgumentException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "The header " + header + " must be percent-encoded UTF-8; write % as %25.",
          e);
    }
  }
}
