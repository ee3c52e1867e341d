package io.junction.ledger.access;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** A bearer secret. Only its hash is stored, and it never prints itself. */
public record Secret(String text) {
  private static final SecureRandom RANDOM = new SecureRandom();

  /** The kind of a secret, told by its prefix. */
  public enum Kind {
    TOKEN("jt_"),
    ATTEMPT("ja_"),
    QUERY("jq_");

    private final String prefix;

    Kind(String prefix) {
      this.prefix = prefix;
    }
  }

  public static Secret mint(Kind kind) {
    byte[] bytes = new byte[24];
    RANDOM.nextBytes(bytes);
    return new Secret(kind.prefix + HexFormat.of().formatHex(bytes));
  }

  /** The secret in an {@code Authorization} header. */
  public static Secret bearer(@Nullable String header) {
    String scheme = "Bearer ";
    if (header == null || !header.regionMatches(true, 0, scheme, 0, scheme.length())) {
      throw new JunctionException(
          ErrorCode.UNAUTHENTICATED, "Send a token in the header \"Authorization: Bearer TOKEN\".");
    }
    return new Secret(header.substring(scheme.length()).strip());
  }

  /** The refusal of an unknown or revoked secret. */
  public static JunctionException unknown() {
    return new JunctionException(
        ErrorCode.UNAUTHENTICATED,
        "The token is not known, or was revoked. Ask an owner for a new one.");
  }

  public boolean is(Kind kind) {
    return text.startsWith(kind.prefix);
  }

  /** Compares in constant time. */
  public boolean matches(Secret other) {
    return MessageDigest.isEqual(hash(), other.hash());
  }

  public byte[] hash() {
    return DigestUtils.sha256(text);
  }

  @Override
  public String toString() {
    return "Secret[hidden]";
  }
}
