package io.junction.ledger.recovery;

import io.junction.ledger.operation.Intent;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An operation as the seals in the lake show it. */
public record SealedWrite(UUID id, String principal, Instant at, List<Part> parts) {
  /**
   * Its commit to one table.
   *
   * @param location the table's, if the commit created it
   */
  public record Part(Intent intent, Seal seal, @Nullable String location) {}

  /** What is said of the whole operation is the same in each part's seal. */
  public Seal seal() {
    return parts.get(0).seal();
  }

  public boolean onlyCreates() {
    return parts.stream().allMatch(part -> part.seal().creates() != null);
  }
}
