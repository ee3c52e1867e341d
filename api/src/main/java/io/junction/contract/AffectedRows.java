package io.junction.contract;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The exact number of rows that a write changed. */
public record AffectedRows(long inserted, long updated, long deleted) {
  public static final AffectedRows NONE = new AffectedRows(0, 0, 0);

  /** Null if one of the parts is not known. */
  public static @Nullable AffectedRows sum(List<@Nullable AffectedRows> parts) {
    return parts.stream().anyMatch(Objects::isNull)
        ? null
        : parts.stream()
            .reduce(
                NONE,
                (a, b) ->
                    new AffectedRows(
                        a.inserted + b.inserted, a.updated + b.updated, a.deleted + b.deleted));
  }

  public long total() {
    return inserted + updated + deleted;
  }
}
