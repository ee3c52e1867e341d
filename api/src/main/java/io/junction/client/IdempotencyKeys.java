package io.junction.client;

import io.junction.contract.KeyRule;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Chooses the key that a write is sent under. */
public final class IdempotencyKeys {
  private IdempotencyKeys() {}

  /** The caller's key, checked, or a new random one. */
  public static String orRandom(@Nullable String key) {
    return key == null ? UUID.randomUUID().toString() : KeyRule.check(key);
  }
}
