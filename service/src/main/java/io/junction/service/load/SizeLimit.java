package io.junction.service.load;

import io.junction.contract.ErrorCode;
import io.junction.contract.FileOptions;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadMode;
import java.util.function.Supplier;

/** The most bytes that one load's file may have, both as it was sent and unpacked. */
record SizeLimit(long bytes, Supplier<JunctionException> refusal) {
  static SizeLimit of(LoadMode mode) {
    return new SizeLimit(FileOptions.maxBytes(mode), () -> FileOptions.tooLarge(mode));
  }

  void check(long size) {
    if (size > bytes) {
      throw refusal.get();
    }
  }

  void checkUnpacked(long size) {
    if (size > bytes) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE, refusal.get().detail() + " What counts is its size once unpacked.");
    }
  }
}
