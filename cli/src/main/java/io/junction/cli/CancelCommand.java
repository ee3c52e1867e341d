package io.junction.cli;

import io.junction.client.JunctionClient;
import io.junction.contract.State;
import io.junction.contract.Statement;
import java.util.UUID;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "cancel",
    description = {
      "Cancel a statement and report its outcome.",
      "The exit status is 1 if it had succeeded before it could be stopped."
    })
final class CancelCommand extends ClientCommand {
  @CommandLine.Parameters(paramLabel = "ID", description = "The statement's id.")
  UUID id;

  @Option(
      names = "--no-wait",
      description = "Only ask, and exit with status 3 if it has not ended.")
  boolean noWait;

  @Override
  int run() {
    JunctionClient client = client();
    Statement statement =
        client.resendingWhile(failure -> !Endpoint.neverConnected(failure)).cancel(id);
    if (!noWait) {
      try (Follower follower = new Follower(shell(), client)) {
        statement = follower.follow(statement);
      }
    }
    showOutcome(statement, shown -> StatementView.brief(out(), shown));
    if (statement.state() == State.SUCCEEDED) {
      err().message("The statement succeeded before it could be cancelled.");
    }
    return Exit.ofStopped(statement);
  }

  /** Status 1 would read as "too late". */
  @Override
  int exitWithoutAnswer(boolean neverConnected) {
    return Exit.UNKNOWN;
  }
}
