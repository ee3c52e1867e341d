package io.junction.commit.compact;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.nio.channels.ClosedByInterruptException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Old files that could not be rewritten.
 *
 * @param why a sentence without their values or paths, which a library's message may hold
 * @param lasting false if another try may work
 */
public record Failure(Set<String> locations, String why, boolean lasting) {
  /** Throws if the work was only interrupted. */
  static Failure of(Group group, Exception thrown) {
    if (Thread.currentThread().isInterrupted()
        || has(thrown, CancellationException.class)
        || has(thrown, ClosedByInterruptException.class)) {
      throw new CancellationException();
    }
    Set<String> locations =
        thrown instanceof GroupRewriter.FileFailed failed
            ? Set.of(failed.location)
            : Planner.locations(List.of(group));
    JunctionException own = ExceptionUtils.throwableOfType(thrown, JunctionException.class);
    if (own != null && own.code() == ErrorCode.TOO_LARGE) {
      return new Failure(locations, "A file is too large to read in half the worker's heap.", true);
    } else if (has(thrown, GroupRewriter.Inexact.class)) {
      return new Failure(locations, "A file may hold strings that are not UTF-8.", true);
    } else if (has(thrown, GroupFile.Differs.class)) {
      return new Failure(locations, "A new file did not read back as the same rows.", true);
    } else if (has(thrown, NotFoundException.class)) {
      return new Failure(locations, "A file is missing from storage.", false);
    }
    Throwable root = ExceptionUtils.getRootCause(thrown);
    String where = root.getStackTrace().length == 0 ? "" : " in " + root.getStackTrace()[0];
    return new Failure(
        locations,
        "A file could not be read or written (%s%s)."
            .formatted(root.getClass().getSimpleName(), where),
        false);
  }

  private static boolean has(Exception thrown, Class<? extends Throwable> type) {
    return ExceptionUtils.indexOfType(thrown, type) >= 0;
  }
}
