package io.junction.cli;

import io.junction.client.JunctionClient;
import io.junction.contract.IdempotencyKeys;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that sends one statement and waits until it ends. */
abstract class WriteCommand extends ClientCommand {
  @Option(
      names = "--key",
      paramLabel = "KEY",
      order = 50,
      description = "An idempotency key. A write that is sent again with its key lands once.")
  @Nullable String key;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      order = 51,
      description = "Stop it after this long: 90s, 5m. Default: 1h.")
  Duration timeout = Duration.ofSeconds(StatementRequest.DEFAULT_TIMEOUT_SECONDS);

  @Option(
      names = "--no-wait",
      order = 52,
      description = "Return once it is accepted, with status 3 if it has not ended.")
  boolean noWait;

  private boolean maybeSent;

  /** Sends the statement until it is accepted. */
  interface Submission {
    Statement start(JunctionClient client, String usedKey, Duration wait);
  }

  abstract Submission submission();

  final Submission submission(StatementRequest request) {
    return (client, usedKey, wait) -> client.start(request.withTimeout(timeout), usedKey, wait);
  }

  @Override
  final int run() {
    String usedKey = orUsageError(() -> IdempotencyKeys.orRandom(key));
    Submission request = submission();
    JunctionClient client = client();
    return showEnd(client, execute(client, request, usedKey));
  }

  /** Prints the statement as it was last seen, and returns the exit status. */
  int showEnd(JunctionClient client, Statement statement) {
    Output view = statement.error() == null ? out() : err();
    int exit = showStatement(client, statement, shown -> StatementView.brief(view, shown));
    if (!statement.ended() && !json()) {
      out().line("Follow it with: ./junction status " + statement.id() + " --wait");
    }
    return exit;
  }

  /** With the user's own key, an earlier run may have sent the write even if this one did not. */
  @Override
  final int exitWithoutAnswer(boolean neverConnected) {
    return maybeSent || key != null ? Exit.UNKNOWN : Exit.FAILED;
  }

  private Statement execute(JunctionClient client, Submission request, String usedKey) {
    Follower follower = new Follower(shell(), client);
    maybeSent = true;
    try (follower) {
      if (noWait) {
        return request.start(follower.client(), usedKey, Duration.ZERO);
      }
      follower.cancelOnInterrupt();
      return follower.follow(request.start(follower.client(), usedKey, Follower.POLL));
    } catch (JunctionException e) {
      if (!follower.reached()
          && Endpoint.neverConnected(e)
          && e.getCause() instanceof JunctionException cause) {
        maybeSent = false;
        throw new JunctionException(e.code(), cause.detail() + " Nothing was sent.", e);
      }
      throw e;
    }
  }
}
