package io.junction.contract;

import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a block of statements that is run again, under the key of its begin, from staging a write
 * twice in a transaction that is still open.
 */
public final class BlockKeys {
  private final @Nullable UUID transaction;
  private final AtomicInteger sent = new AtomicInteger();

  private BlockKeys(@Nullable UUID transaction) {
    this.transaction = transaction;
  }

  /** For a handle that goes on in a transaction, and does not start it over. */
  public static BlockKeys random() {
    return new BlockKeys(null);
  }

  /**
   * For a block that starts a transaction.
   *
   * @throws JunctionException with {@code CONFLICT} if an earlier run has left statements in it
   */
  public static BlockKeys starting(Statement begun) {
    requireUnused(begun);
    return new BlockKeys(begun.id());
  }

  /** Refuses the answer to a begin that has found an open transaction with statements. */
  public static void requireUnused(Statement begun) {
    if (!begun.ended() && begun.statements() != null && !begun.statements().isEmpty()) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "The key's transaction %s is still open and has statements already, which would run twice. Roll it back and begin again, or go on in it by its id."
              .formatted(begun.id()));
    }
  }

  /**
   * The caller's key, or one from the statement's place in the block. That one also meets an
   * earlier run's statement that was still on its way at the begin.
   */
  public @Nullable String orNext(@Nullable String key) {
    return key != null || transaction == null ? key : transaction + "/" + sent.incrementAndGet();
  }
}
