package io.junction.contract;

import java.util.Locale;

/** The rule for idempotency keys, which is the same for every way in. */
public final class KeyRule {
  public static final int MAX_LENGTH = 255;

  private KeyRule() {}

  /** Refuses a key that an HTTP header would not carry unchanged. */
  public static String check(String key) {
    if (key.isEmpty() || key.length() > MAX_LENGTH) {
      throw refusal("this one has " + key.length());
    }
    for (int i = 0; i < key.length(); i++) {
      int c = key.codePointAt(i);
      if (c < ' ' || c > '~') {
        throw refusal(String.format(Locale.ROOT, "this one has U+%04X at position %d", c, i + 1));
      }
    }
    if (!key.equals(key.strip())) {
      throw refusal("this one starts or ends with a space, which HTTP would drop");
    }
    return key;
  }

  private static JunctionException refusal(String fault) {
    return JunctionException.invalid(
        "An idempotency key is 1 to 255 printable ASCII characters, and " + fault + ".");
  }
}
