package io.junction.contract;

import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The rule for idempotency keys, which is the same for every way in. */
public final class IdempotencyKeys {
  public static final int MAX_LENGTH = 255;

  private IdempotencyKeys() {}

  /** The caller's key, checked, or a new random one. */
  public static String orRandom(@Nullable String key) {
    return key == null ? UUID.randomUUID().toString() : check(key);
  }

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
