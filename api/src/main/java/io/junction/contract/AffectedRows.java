package io.junction.contract;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The exact number of rows that a write changed. */
public record AffectedRows(long inserted, long updated, long deleted) {
  public static final AffectedRows NONE = new AffectedRows(0, 0, 0);

  /** Null if one of the parts is not known. */
  public static @Nullable AffectedRows sum(List<@Nullable AffectedRows> parts) {
    if (parts.stream().anyMatch(Objects::isNull)) {
      return null;
    }
    return new AffectedRows(
        parts.stream().mapToLong(AffectedRows::inserted).sum(),
        parts.stream().mapToLong(AffectedRows::updated).sum(),
        parts.stream().mapToLong(AffectedRows::deleted).sum());
  }

  public long total() {
    return inserted + updated + deleted;
  }
}
