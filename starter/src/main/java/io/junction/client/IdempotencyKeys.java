package io.junction.client;

import io.junction.contract.KeyRule;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Idempotency keys, checked before they are sent. */
public final class IdempotencyKeys {
  public static final int LONGEST = KeyRule.LONGEST;

  private IdempotencyKeys() {}

  /** Refuses a key that an HTTP header would not carry unchanged. */
  public static String check(String key) {
    return KeyRule.check(key);
  }

  /** The caller's key, checked, or a new random one. */
  public static String orRandom(@Nullable String key) {
    return key == null ? UUID.randomUUID().toString() : check(key);
  }
}
