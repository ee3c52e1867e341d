package io.junction.ledger.access;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a statement sees of the lake.
 *
 * @param transactionId the transaction whose staged changes it sees
 * @param writer the attempt that also sees what it has staged itself
 * @param moment the stamp as of which it reads tables; null for each table as it is
 */
public record Isolation(
    @Nullable UUID transactionId, @Nullable Writer writer, @Nullable Long moment) {
  /** Every table as it is when it is loaded. */
  public static final Isolation NONE = new Isolation(null, null, null);

  /** One attempt of a transaction's statement. */
  public record Writer(UUID statementId, int attempt) {}

  public static Isolation asOf(long moment) {
    return new Isolation(null, null, moment);
  }
}
