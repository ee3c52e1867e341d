package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Why a running write is not making progress.
 *
 * @param blockedBy the operation that has the table's turn, when the reason is the turn
 * @param detail the same in plain words
 */
public record Waiting(Reason reason, @Nullable UUID blockedBy, String detail) {
  /** What a write can wait for. */
  public enum Reason implements Coded {
    TURN,
    CAPACITY,
    ENGINE,
    CATALOG,
    RETRY,
    UNVERIFIABLE,
    WRITER,
    @JsonEnumDefaultValue
    UNRECOGNIZED
  }

  public Waiting {
    detail = Text.shorten(Text.oneLine(detail), 500);
  }

  public static Waiting of(Reason reason, String detail) {
    return new Waiting(reason, null, detail);
  }
}
