package io.junction.commit;

import io.junction.ledger.index.Dataset;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Another engine's commit was not forwarded, and may be sent again. The answer is 429, on which a
 * client keeps its files.
 */
public final class SendAgain extends RuntimeException {
  /** How long such a commit may be kept waiting. It is below the usual timeouts of clients. */
  public static final Duration MAX_WAIT = Duration.ofSeconds(20);

  private static final long serialVersionUID = 1L;

  private final transient @Nullable Dataset reserved;

  public SendAgain(String why, @Nullable Dataset reserved) {
    super(why + " Send the commit again.");
    this.reserved = reserved;
  }

  /** The table, if the reason is that one of our writes has reserved it. */
  public Optional<Dataset> reserved() {
    return Optional.ofNullable(reserved);
  }
}
