package io.junction.commit;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.util.List;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;

/**
 * What became of a change set. Only {@link Conflict} and {@link Refused} allow its files to be
 * deleted, and so only they may be answered with a 4xx that is not 429.
 */
public sealed interface CommitResult {
  /**
   * It is in the catalog, which shows its tables like this, or is staged in the caller's
   * transaction. A transaction's own result has no tables.
   */
  record Landed(List<TableMetadata> tables) implements CommitResult {}

  /** Another commit came first. It has not landed, and may be made again on the new head. */
  record Conflict(CommitFailedException reason) implements CommitResult {}

  /** It has not landed, and never can. */
  record Refused(RuntimeException reason) implements CommitResult {}

  /** It may have landed, or may yet. */
  record Unknown(String why) implements CommitResult {}

  /** Whether it has not landed and never can, so that its files may be deleted. */
  default boolean isOver() {
    return this instanceof Conflict || this instanceof Refused;
  }

  default Landed orThrow() {
    if (this instanceof Landed landed) {
      return landed;
    } else if (this instanceof Conflict conflict) {
      throw conflict.reason();
    } else if (this instanceof Refused refused) {
      throw refused.reason();
    }
    throw new JunctionException(
        ErrorCode.UNAVAILABLE,
        "The commit's outcome is not known. Keep its files. " + ((Unknown) this).why());
  }
}
